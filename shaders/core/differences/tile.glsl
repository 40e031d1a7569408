// A map less its base, tile by tile. The last tile of a row or a column overlaps the one before.
//@ field map
//@ field base
//@ const ivec3 tiling  // the bits of a tile's side, the tiles in a row, and the count of tiles
#include "core/differences/half.glsl"

ivec2 corner_of(int tile) {
  return min(ivec2(tile % tiling.y, tile / tiling.y) << tiling.x, textureSize(map, 0) - (1 << tiling.x));
}

// The texels of a tile are numbered row after row.
vec4 difference_at(ivec2 corner, int number) {
  ivec2 at = corner + ivec2(number & ((1 << tiling.x) - 1), number >> tiling.x);
  return half_texel(map, at) - texelFetch(base, at, 0);
}
