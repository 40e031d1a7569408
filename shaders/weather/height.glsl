// The heights that project.glsl has drawn.
//@ depth drawn
//@ const float limit  // the greatest height either way
//@ const float empty  // for where nothing was drawn
//@ stage fragment

vec4 texel_value(ivec2 at) {
  float depth = texelFetch(drawn, at, 0).x;
  return vec4(depth < 1.0 ? limit * (1.0 - 2.0 * depth) : empty);
}
