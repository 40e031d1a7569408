// A rim is smooth, so it is spread on a coarser grid of cells, which lies in a field's corner.
// Texels and cells trade by one spline in both directions, which keeps volume exactly.
//@ const int cell_side  // in texels
#include "lib/fetch.glsl"

// The quadratic B-spline, at distances in cells. Cells that are single texels need none.
vec2 spline(vec2 apart) {
  vec2 outer = max(1.5 - abs(apart), 0.0);
  vec2 inner = max(0.5 - abs(apart), 0.0);
  return cell_side == 1 ? 2.0 * inner : 0.5 * outer * outer - 1.5 * inner * inner;
}

// The first channel of a field of cells, at a texel.
float from_cells(sampler2D cells, ivec2 at) {
  vec2 spot = (vec2(at) + 0.5) / float(cell_side);
  float total = 0.0;
  for (int i = 0; i < 9; i++) {
    ivec2 tap = ivec2(spot) + ivec2(i % 3, i / 3) - 1;
    vec2 weight = spline(vec2(tap) + 0.5 - spot);
    total += weight.x * weight.y * float(is_inside(cells, tap)) * fetch(cells, tap).x;
  }
  return total;
}
