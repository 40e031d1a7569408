// The heights that a depth buffer holds.
//@ depth drawn
//@ const vec2 heights  // the height at depth 0, and the rise from there to depth 1
//@ const float empty   // for where nothing was drawn
//@ stage fragment

vec4 texel_value(ivec2 at) {
  float depth = texelFetch(drawn, at, 0).x;
  return vec4(depth < 1.0 ? heights.x + heights.y * depth : empty);
}
