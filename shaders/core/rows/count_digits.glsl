// Counts how often each digit comes in each run of rows.
//@ image RGBA32F tallies
#include "core/rows/digits.glsl"

void main() {
  int run = int(gl_GlobalInvocationID.x);
  if (32 * run >= digit.x) {
    return;
  }
  vec4 counts[4];
  for (int column = 0; column < 4; column++) {
    counts[column] = vec4(0.0);
  }
  for (int row = 32 * run; row < min(32 * run + 32, digit.x); row++) {
    vec4 values = table_entry(unsorted, row, 0);
    for (int column = 0; column < 4; column++) {
      counts[column] += has_digit(values, column);
    }
  }
  for (int column = 0; column < 4; column++) {
    imageStore(tallies, table_texel(run, column, 4), counts[column]);
  }
}
