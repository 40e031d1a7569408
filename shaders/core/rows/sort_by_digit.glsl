// Puts each row after all those with a lower digit, and after the earlier ones with its own.
//@ image RGBA32F sorted
#include "core/rows/digits.glsl"
#include "lib/running_totals.glsl"

void main() {
  int run = int(gl_GlobalInvocationID.x);
  if (32 * run >= digit.x) {
    return;
  }
  vec4 places[4];
  float lower = 0.0;
  for (int column = 0; column < 4; column++) {
    vec4 total = total_of_all(column);
    places[column] = total_before(run, column) + lower + vec4(0.0, total.x, total.x + total.y, total.x + total.y + total.z);
    lower += dot(total, vec4(1.0));
  }
  for (int row = 32 * run; row < min(32 * run + 32, digit.x); row++) {
    vec4 values = table_entry(unsorted, row, 0);
    float place = 0.0;
    for (int column = 0; column < 4; column++) {
      vec4 has = has_digit(values, column);
      place += dot(has, places[column]);
      places[column] += has;
    }
    imageStore(sorted, table_texel(int(place), 0, 1), values);
  }
}
