// What moving bodies do to the ground. Red: their highest surface. Green: how dry it is under them.
// Blue: how much they have stirred its water.
//@ field previous
//@ field ground  // the highest of what stands still
//@ depth tops
//@ depth bottoms
//@ const float limit
//@ const float empty
//@ const vec4 shares  // of this step: drying under cover, wetting in the open, the stir's spread, and its loss
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  vec4 last = texelFetch(previous, at, 0);
  float floor_height = texelFetch(ground, at, 0).x;
  float top_depth = texelFetch(tops, at, 0).x;
  float top = top_depth < 1.0 ? limit * (1.0 - 2.0 * top_depth) : empty;
  float bottom = limit * (2.0 * texelFetch(bottoms, at, 0).x - 1.0);
  bool is_covered = top > floor_height;

  vec2 around = 0.25 * (fetch(previous, at + ivec2(1, 0)).yz + fetch(previous, at - ivec2(1, 0)).yz
    + fetch(previous, at + ivec2(0, 1)).yz + fetch(previous, at - ivec2(0, 1)).yz);
  float dryness = is_covered ? mix(last.y, 1.0, shares.x) : last.y * (1.0 - shares.y);
  float stir = mix(last.z, around.y, shares.z) * (1.0 - shares.w);
  if (is_covered && bottom < floor_height + 0.05 && shares.w > 0.0) {
    stir = 1.0;
  }
  // Small values go to zero, so that the files stay small.
  return vec4(top, dryness * step(0.01, dryness + shares.x), stir * step(0.01, stir), 1.0);
}
