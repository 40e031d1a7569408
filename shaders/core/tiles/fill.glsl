// Sets every channel to one value.
//@ const float value
//@ stage fragment

vec4 texel_value(ivec2 at) {
  return vec4(value);
}
