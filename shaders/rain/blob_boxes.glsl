// The first and the last texel of its island that each blob can reach. One too small to show gets none.
// The fractions of the first two values are a digest of the blob.
//@ field blobs
//@ field owners   // a Table of each blob's island
//@ field islands  // a Table: two rows that take a place to texels; the rectangle; the fit's error
//@ const vec2 sizes  // a texel's side, and a blob's extent in radii
//@ fixed HAS_OWNERS  // without them, there is one island
//@ stage fragment
#include "lib/table.glsl"

vec2 digest_of(int blob) {
  uint bits = 0u;
  for (int i = 0; i < 4; i++) {
    vec4 values = table_entry(blobs, blob, i);
    bits = (bits ^ (bits >> 15u)) * 0x2C1B3C6Du + floatBitsToUint(values.x) + 0x9E3779B1u * floatBitsToUint(values.y) +
           0x85EBCA77u * floatBitsToUint(values.z) + 0xC2B2AE3Du * floatBitsToUint(values.w);
  }
  bits = (bits ^ (bits >> 15u)) * 0x297A2D39u;
  return vec2(float(bits >> 22u), float((bits >> 12u) & 1023u)) / 1024.0;
}

vec4 texel_value(ivec2 at) {
  int blob = at.y * 256 + at.x;
  int island = HAS_OWNERS == 1 ? int(table_entry(owners, blob, 0).x) : 0;
  vec4 by_x = table_entry(islands, island, 0);
  vec4 by_y = table_entry(islands, island, 1);
  vec4 rect = table_entry(islands, island, 2);
  vec4 centre = table_entry(blobs, blob, 0);
  vec3 tail = table_entry(blobs, blob, 2).xyz;
  vec2 run = 0.5 * vec2(dot(by_x.xyz, tail), dot(by_y.xyz, tail));
  vec2 middle = vec2(dot(by_x.xyz, centre.xyz) + by_x.w, dot(by_y.xyz, centre.xyz) + by_y.w) + run - 0.5;
  vec2 reach = abs(run) + centre.w * sizes.y / sizes.x + table_entry(islands, island, 3).x + 0.5;
  vec2 first = max(ceil(middle - reach), rect.xy);
  vec2 last = min(floor(middle + reach), rect.zw - 1.0);
  bool shows = centre.w > 0.5 * sizes.x && first.x <= last.x && first.y <= last.y;
  return shows ? vec4(first + digest_of(blob), last) : vec4(0.0, 0.0, -1.0, -1.0);
}
