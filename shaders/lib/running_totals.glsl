// Reads the sums of a RunningTotals, in gpu/rows.py. A row holds the sum of those before it in its run.
// After the rows come the runs' own sums, which are summed in the same way, until one row is left.
//@ field running_totals
//@ const ivec2 summed_rows  // their count, and the row that has the sum of all
#include "lib/table.glsl"

vec4 total_of_all(int column) {
  return table_entry(running_totals, summed_rows.y, column);
}

vec4 total_before(int row, int column) {
  vec4 total = vec4(0.0);
  int first = 0;
  int count = summed_rows.x;
  do {
    total += table_entry(running_totals, first + row, column);
    first += count;
    count = (count + 31) >> 5;
    row >>= 5;
  } while (count > 1);
  return total;
}
