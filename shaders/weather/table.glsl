// Lays a frame's values over the part of the map `table` that never changes. See table.py.
//@ field unchanging
//@ field changing   // a Table: the texels up to the last row's amounts, and then each row's snow
//@ const ivec3 starts  // of the snow in `changing`, of the snow in the map, and of what follows the snow there
//@ stage fragment
#include "lib/table.glsl"

vec4 texel_value(ivec2 at) {
  int index = at.y * textureSize(unchanging, 0).x + at.x;
  if (index < starts.x) {
    return table_entry(changing, index, 0);
  }
  if (index >= starts.y && index < starts.z) {
    return table_entry(changing, starts.x + index - starts.y, 0);
  }
  return texelFetch(unchanging, at, 0);
}
