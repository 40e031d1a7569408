// The membrane's height in metres.
//@ field state
//@ const float scale
//@ stage fragment

vec4 texel_value(ivec2 at) {
  return vec4(texelFetch(state, at, 0).x * scale);
}
