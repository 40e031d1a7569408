// The first and the last texel of its island that each blob can reach. One too small to show gets none.
//@ field blobs
//@ field owners   // a Table of each blob's island
//@ field islands  // a Table: two rows that take a place to texels; the rectangle; the fit's error
//@ const vec2 sizes  // a texel's side, and a blob's extent in radii
//@ fixed HAS_OWNERS  // without them, there is one island
//@ stage fragment
#include "lib/table.glsl"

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
  return shows ? vec4(first, last) : vec4(0.0, 0.0, -1.0, -1.0);
}
