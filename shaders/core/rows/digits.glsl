// One hexadecimal digit of the keys that a Sorter sorts by. An invocation takes a run of 32 rows.
//@ field unsorted
//@ const ivec2 digit  // the count of rows, and the digit's lowest bit
#include "lib/table.glsl"

// For the values from 4 * `column` on: 1 if the row has that digit, and otherwise 0.
vec4 has_digit(vec4 row, int column) {
  float value = float(((int(row.x) >> digit.y) & 15) - 4 * column);
  return max(1.0 - abs(value - vec4(0.0, 1.0, 2.0, 3.0)), vec4(0.0));
}
