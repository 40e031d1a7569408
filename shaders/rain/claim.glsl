// Tells each active drop, by a depth, of one that would swallow it.
#include "rain/to_row.glsl"

//@ stage vertex
void main() {
  int row = first_number + int(numbers.x);
  draw_on_row(int(table_entry(partners, row, 0).y), depth_of(row));
}

//@ stage fragment
void main() {}
