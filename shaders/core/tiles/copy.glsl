// Copies a field.
//@ field previous
//@ stage fragment

vec4 texel_value(ivec2 at) {
  return texelFetch(previous, at, 0);
}
