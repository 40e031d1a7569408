// Sets a field to zero.
//@ stage fragment

vec4 texel_value(ivec2 at) {
  return vec4(0.0);
}
