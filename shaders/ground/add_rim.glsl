// Adds the rim to the layer, and resets the age of what it buries.
//@ field previous
//@ field rim  // cells: the thickness to add for a weight of 1
//@ field rim_weight
//@ const vec2 sizes  // the layer's depth, and the ceiling above which it has been taken for the rim
//@ stage fragment
#include "ground/rim_cells.glsl"

vec4 texel_value(ivec2 at) {
  vec4 column = texelFetch(previous, at, 0);
  float added = sample_cells(rim, at) * texelFetch(rim_weight, at, 0).x;
  column.x = min(column.x, sizes.y) + added;
  column.z *= max(1.0 - added / (0.02 * sizes.x), 0.0);
  return column;
}
