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
  float own = limit * (2.0 * texelFetch(floors, at, 0).x - 1.0);
  // A floor goes on for one texel into a wall or a kerb, or else a dry line would run along the foot of it.
  float lowest = own;
  for (int tap = 0; tap < 9; tap++) {
    ivec2 there = clamp(at + ivec2(tap % 3 - 1, tap / 3 - 1), ivec2(0), textureSize(floors, 0) - 1);
    lowest = min(lowest, limit * (2.0 * texelFetch(floors, there, 0).x - 1.0));
  }
  float bottom = lowest < min(own, top) - 2.0 * texel ? lowest : own;
  return vec4(top, bottom < top - 2.0 * texel ? bottom : top, 0.0, 0.0);
}
