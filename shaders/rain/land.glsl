// Puts the drops that have landed at the end of a table.
//@ field arrivals      // a Table of drops
//@ const ivec2 landed  // their first row, and their count
#include "rain/write_drops.glsl"

void main() {
  int row = min(int(gl_GlobalInvocationID.x), landed.y - 1);
  write_drop(landed.x + row, unpacked(table_entry(arrivals, row, 0), table_entry(arrivals, row, 1),
                                      table_entry(arrivals, row, 2), table_entry(arrivals, row, 3)));
}
