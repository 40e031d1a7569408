// Moves the drops that are kept to the first rows of a new table. Their beads are to follow, and it lists those.
//@ image RGBA32F movers  // those that are running, then the beads: a new row; for a bead, its drop's old row and its number from 1
#include "rain/write_drops.glsl"
#include "rain/tallies.glsl"
#include "lib/running_totals.glsl"

void main() {
  int row = min(int(gl_GlobalInvocationID.x), summed_rows.x - 1);
  ivec4 own = ivec4(tally_of(row));
  ivec4 before = ivec4(total_before(row, 0));
  ivec4 total = ivec4(total_of_all(0));
  if (own.x > 0) {
    write_drop(before.x, drop_at(row));
  }
  if (own.z > 0) {
    imageStore(movers, table_texel(before.z, 0, 1), vec4(float(before.x), 0.0, 0.0, 0.0));
  }
  for (int i = 0; i < own.y; i++) {
    vec4 bead = vec4(float(total.x + before.y + i), float(row), float(i + 1), 0.0);
    imageStore(movers, table_texel(total.z + before.y + i, 0, 1), bead);
  }
}
