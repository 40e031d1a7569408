// Fills a new table with the drops that are left, and then with those that have landed.
//@ field sources   // a Table: each row's old row
//@ field arrivals  // a Table of drops
//@ const int first_arrival
#include "rain/write_drops.glsl"
#include "rain/read_drops.glsl"

void main() {
  int row = row_drawn();
  int landed = clamp(row - first_arrival, 0, 256 * textureSize(arrivals, 0).y - 1);
  Drop drop = unpacked(table_entry(arrivals, landed, 0), table_entry(arrivals, landed, 1),
                       table_entry(arrivals, landed, 2), table_entry(arrivals, landed, 3));
  if (row < first_arrival) {
    drop = drop_at(int(table_entry(sources, row, 0).x));
  }
  write_drop(drop, vec4(0.0));
}
