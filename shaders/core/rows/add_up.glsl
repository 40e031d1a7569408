// Sums one level of lib/running_totals.glsl, with an invocation for each run and each four columns.
//@ image RGBA32F sums
//@ loads sums
//@ const ivec2 level  // its first row, and its count of rows
#include "lib/table.glsl"

void main() {
  int run = int(gl_GlobalInvocationID.x);
  int column = int(gl_GlobalInvocationID.y);
  int width = imageSize(sums).x >> 8;
  if (32 * run >= level.y) {
    return;
  }
  vec4 total = vec4(0.0);
  for (int row = 32 * run; row < min(32 * run + 32, level.y); row++) {
    ivec2 at = table_texel(level.x + row, column, width);
    vec4 own = imageLoad(sums, at);
    imageStore(sums, at, total);
    total += own;
  }
  imageStore(sums, table_texel(level.x + level.y + run, column, width), total);
}
