// Packs the listed tiles, from the top row down, as `unpacked` in image_files.py takes them.
//@ field changed
//@ const ivec3 packing  // the count of those tiles, and the columns and rows that they fill
//@ stage fragment
#include "core/differences/tile.glsl"
#include "lib/table.glsl"

// A half float holds each part exactly.
vec4 in_parts(ivec2 pair) {
  return vec4(float(pair.x >> 11), float(pair.x & 2047), float(pair.y >> 11), float(pair.y & 2047));
}

vec4 texel_value(ivec2 at) {
  int number = (packing.z - 1 - at.y) * packing.y + at.x - 2;
  int area = 1 << (2 * tiling.x);
  int slot = max(number, 0) / (area + 1);
  int inside = max(number, 0) - slot * (area + 1);
  bool is_listed = slot < packing.x;
  ivec2 corner = corner_of(is_listed ? int(table_entry(changed, min(slot, packing.x), 0).x) : 0);
  vec4 value = inside == 0 ? in_parts(corner) : difference_at(corner, max(inside - 1, 0));
  return number >= 0 ? value : in_parts(number == -2 ? textureSize(map, 0) : ivec2(packing.x, 1 << tiling.x));
}
