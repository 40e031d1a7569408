// What pressing has displaced in each cell, ready for the search for somewhere to put it.
// Gives the way to the nearest free cell (far, if this is not one), the thickness to carry there, and 1 if
// the cell is not free. Texels off the mesh count as free, so what is pushed over an edge falls away.
//@ field before
//@ field after
//@ field places
//@ const float compaction
//@ fixed CELL  // its side in texels
//@ stage fragment
#include "ground/column.glsl"

vec4 texel_value(ivec2 at) {
  vec2 total = vec2(0.0);
  for (int i = 0; i < CELL * CELL; i++) {
    ivec2 tap = at * CELL + ivec2(i % CELL, i / CELL);
    vec4 was = fetch(before, tap);
    vec4 column = fetch(after, tap);
    // Material packs only once, or a heap that is pushed along would shrink with the frame rate.
    float lost = was.x - column.x;
    float carried = max(lost - compaction * min(column.y - was.y, lost), 0.0);
    total += step(0.75, fetch(places, tap).w) * vec2(carried, float(is_covered(column, untouched(tap))));
  }
  float is_taken = float(total.y > 0.75 * float(CELL * CELL));
  return vec4(vec2(1e6 * is_taken), total.x, is_taken);
}
