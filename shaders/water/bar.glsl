// Marks the cells that barriers cross.
//@ field crossed  // a Table of cells, two to a row
//@ image RGBA32F barred
//@ const int count  // of rows
#include "lib/table.glsl"

void main() {
  int row = int(gl_GlobalInvocationID.x);
  if (row < count) {
    ivec4 pair = ivec4(table_entry(crossed, row, 0));
    imageStore(barred, pair.xy, vec4(1.0));
    imageStore(barred, pair.zw, vec4(1.0));
  }
}
