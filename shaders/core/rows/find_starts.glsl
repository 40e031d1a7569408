// Notes the first row of each key in a sorted table. Keys that have no row keep whatever they had.
//@ field entries
//@ const int count
//@ image RGBA32F starts
#include "lib/table.glsl"

void main() {
  int row = min(int(gl_GlobalInvocationID.x), count - 1);
  float key = table_entry(entries, row, 0).x;
  float before = table_entry(entries, max(row - 1, 0), 0).x;
  if (row == 0 || key > before) {
    imageStore(starts, table_texel(int(key), 0, 1), vec4(float(row)));
  }
}
