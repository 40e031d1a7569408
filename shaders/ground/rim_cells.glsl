// A rim is smooth, so it is spread on a coarser grid of cells, stored in the corner of a field. Values pass
// from texels to cells and back through the same spline, which keeps the volume exact.
//@ fixed CELL  // in texels
#include "lib/fetch.glsl"
#include "lib/pages.glsl"

// The quadratic B-spline, at distances in cells.
vec2 spline(vec2 apart) {
  vec2 outer = max(1.5 - abs(apart), 0.0);
  vec2 inner = max(0.5 - abs(apart), 0.0);
  return 0.5 * outer * outer - 1.5 * inner * inner;
}

// The first channel of a field of cells, at a texel.
float sample_cells(sampler2D cells, ivec2 at) {
  if (CELL == 1) {
    return texelFetch(cells, at, 0).x;
  }
  vec2 spot = (vec2(at) + 0.5) / float(CELL) - 0.5;
  float total = 0.0;
  for (int i = 0; i < 4; i++) {
    // Pairs start at even cells, so that none lies across two pages.
    ivec2 low = ((at / CELL - 1) & ~1) + 2 * ivec2(i % 2, i / 2);
    // Only the first row and column of cells lie at the field's edge.
    vec4 taps = vec4(low.xxyy + ivec4(0, 1, 0, 1));
    vec4 weights = vec4(spline(taps.xy - spot.x), spline(taps.zw - spot.y)) * step(PAGE == 0 ? 0.0 : -9.0, taps);
    total += dot(four_weights(weights.xy, weights.zw), FETCH_FOUR(cells, beside_in(PAGE / CELL, at / CELL, low - at / CELL)));
  }
  return total;
}
