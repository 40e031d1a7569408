// A rim is smooth, so it is spread on a coarser grid of cells, which lies in a field's corner.
// Texels and cells trade by one spline in both directions, which keeps volume exactly.
//@ fixed CELL  // in texels
#include "lib/fetch.glsl"

// The quadratic B-spline, at distances in cells. Cells that are single texels need none.
vec2 spline(vec2 apart) {
  vec2 outer = max(1.5 - abs(apart), 0.0);
  vec2 inner = max(0.5 - abs(apart), 0.0);
  return CELL == 1 ? vec2(1.0) : 0.5 * outer * outer - 1.5 * inner * inner;
}

// The first channel of a field of cells, at a texel.
float from_cells(sampler2D cells, ivec2 at) {
  vec2 spot = (vec2(at) + 0.5) / float(CELL);
  float total = 0.0;
  for (int i = 0; i < (CELL == 1 ? 1 : 9); i++) {
    ivec2 tap = ivec2(spot) + ivec2(i % 3, i / 3) - int(CELL > 1);
    // Only the first row and column of cells lie at the field's edge.
    vec2 weight = spline(vec2(tap) + 0.5 - spot) * step(0.0, vec2(tap));
    total += weight.x * weight.y * fetch(cells, tap).x;
  }
  return total;
}
