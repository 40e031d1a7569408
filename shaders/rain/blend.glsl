// Fades from one field to another.
//@ field first
//@ field second
//@ const float share
//@ stage fragment

vec4 texel_value(ivec2 at) {
  return mix(texelFetch(first, at, 0), texelFetch(second, at, 0), share);
}
