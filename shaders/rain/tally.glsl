// Fills the rows that are to be summed: each drop's tally, and then the water that dried and that fell off.
//@ const int count
//@ image RGBA32F tallies
#include "rain/tallies.glsl"

void main() {
  int row = min(int(gl_GlobalInvocationID.x), count - 1);
  imageStore(tallies, table_texel(row, 0, 2), tally_of(row));
  imageStore(tallies, table_texel(row, 1, 2), vec4(table_entry(reports, row, 0).yz, 0.0, 0.0));
}
