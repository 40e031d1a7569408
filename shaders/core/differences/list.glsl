// Lists the tiles that flag.glsl has flagged.
//@ image RGBA32F changed
#include "lib/running_totals.glsl"

void main() {
  int tile = min(int(gl_GlobalInvocationID.x), summed_rows.x - 2);
  float before = total_before(tile, 0).x;
  if (total_before(tile + 1, 0).x > before) {
    imageStore(changed, table_texel(int(before), 0, 1), vec4(float(tile)));
  }
}
