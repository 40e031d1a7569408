// The share of each cell in which a body stands in the layer, in x. z is 1 in cells off the mesh.
//@ field layer
//@ field places
//@ const int cell_side  // in texels
//@ stage fragment
#include "ground/column.glsl"

vec4 texel_value(ivec2 at) {
  vec2 total = vec2(0.0);
  for (int y = 0; y < cell_side; y++) {
    for (int x = 0; x < cell_side; x++) {
      ivec2 tap = at * cell_side + ivec2(x, y);
      total += vec2(float(is_covered(fetch(layer, tap), untouched(tap))), step(0.75, fetch(places, tap).w));
    }
  }
  return vec4(total.x / float(cell_side * cell_side), 0.0, float(total.y == 0.0), 0.0);
}
