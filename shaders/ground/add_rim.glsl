// Lays the rim on the layer. What it buries is as young as the rim.
//@ field previous
//@ field rim  // cells, with the thickness that a unit of room takes
//@ field room
//@ const vec2 sizes  // the layer's depth, and the ceiling above which it has been taken for the rim
//@ stage fragment
#include "ground/rim_cells.glsl"

vec4 texel_value(ivec2 at) {
  vec4 column = texelFetch(previous, at, 0);
  float added = from_cells(rim, at) * texelFetch(room, at, 0).x;
  column.x = min(column.x, sizes.y) + added;
  column.z *= max(1.0 - added / (0.02 * sizes.x), 0.0);
  return column;
}
