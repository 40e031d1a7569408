// The top of each column in red, and its floor in green. Where nothing under the top is outdoors, that is both.
//@ depth tops
//@ depth floors
//@ const float limit
//@ const float empty
//@ const float texel
//@ stage fragment

vec4 texel_value(ivec2 at) {
  float depth = texelFetch(tops, at, 0).x;
  float top = depth < 1.0 ? limit * (1.0 - 2.0 * depth) : empty;
  float bottom = limit * (2.0 * texelFetch(floors, at, 0).x - 1.0);
  return vec4(top, bottom < top - 3.0 * texel ? bottom : top, 0.0, 0.0);
}
