// How much one column gives another in a round of slumping. Both work out the same amount, so volume is kept.
//@ const vec4 limits  // the steepest slope and tallest step that last; a texel's usual and greatest span
//@ const float rate   // the share of the excess that moves
//@ const ivec2 jump   // to the first of four partners. The others are quarter turns from it
//@ fixed TOPPLES      // whether it is tall heaps that give way, and not steep slopes
#include "ground/column.glsl"
#include "lib/pages.glsl"

// A column is given as its height, the material in it, and its headroom. `across` leads from the other's base
// to this one's, and `rise` is where a metre of height moves a point.
float slump_flux(vec3 own, vec3 other, vec3 across, vec3 rise, vec3 up) {
  float higher = own.x - other.x;
  vec3 line = sign(higher) * (across + rise * higher);
  float drop = dot(line, up);
  float excess = drop - limits.x * length(line - up * drop) - limits.y;
  // What slides goes a little further than it must, so that it comes to rest and does not creep for ever.
  excess += excess > 0.0 ? 0.04 * length(across) : 0.0;
  float toppling = min(abs(higher) - limits.z * length(vec2(jump)), 2.0 * (max(own.x, other.x) - DEPTH));
  float moved = rate * (TOPPLES == 1 ? toppling : min(excess, abs(higher)));
  float most = higher > 0.0 ? min(own.y, other.z) : min(other.y, own.z);
  return sign(higher) * max(min(moved, 0.25 * most), 0.0);
}
