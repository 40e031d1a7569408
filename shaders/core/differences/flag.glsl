// Gives each tile a 1 if it differs from the base. A row of 0 follows.
//@ image RGBA32F flags
#include "core/differences/tile.glsl"
#include "lib/table.glsl"

void main() {
  int tile = min(int(gl_GlobalInvocationID.x), tiling.z);
  ivec2 corner = corner_of(min(tile, tiling.z - 1));
  vec4 total = vec4(0.0);
  for (int number = 0; number < 1 << (2 * tiling.x); number++) {
    total += abs(difference_at(corner, number));
  }
  bool is_alike = tile == tiling.z || dot(total, vec4(1.0)) == 0.0;
  imageStore(flags, table_texel(tile, 0, 1), vec4(is_alike ? 0.0 : 1.0));
}
