// All that is read back of a step: two rows of totals, and then the place and the triangle of each drop that fell off.
//@ image RGBA32F summary
#include "rain/tallies.glsl"
#include "lib/running_totals.glsl"

void main() {
  int number = int(gl_GlobalInvocationID.x);
  if (number < 2) {
    imageStore(summary, ivec2(number, 0), total_of_all(number));
  }
  int row = min(number, summed_rows.x - 1);
  if (tally_of(row).w > 0.0) {
    imageStore(summary, table_texel(2 + int(total_before(row, 0).w), 0, 1), table_entry(drop_places, row, 0));
  }
}
