// Lists a box for each island that a blob can reach. One too small to show gets none.
//@ field blobs
//@ field islands     // a Table: two rows that take a place to texels; the rectangle; the lowest place, with the fit's error; the highest
//@ const vec3 sizes  // a texel's side, a blob's extent in radii, and the count of islands
#include "lib/list_boxes.glsl"

float digest_of(int blob) {
  uint bits = 0u;
  for (int i = 0; i < 4; i++) {
    vec4 values = table_entry(blobs, blob, i);
    bits = (bits ^ (bits >> 15u)) * 0x2C1B3C6Du + floatBitsToUint(values.x) + 0x9E3779B1u * floatBitsToUint(values.y) +
           0x85EBCA77u * floatBitsToUint(values.z) + 0xC2B2AE3Du * floatBitsToUint(values.w);
  }
  return float(((bits ^ (bits >> 15u)) * 0x297A2D39u) >> 8u);
}

// The first island after this one that a ball may reach, or the count of islands.
int next_island(int island, vec3 middle, float extent) {
  int count = int(sizes.z);
  bool is_apart;
  do {
    island++;
    int row = min(island, count - 1);
    vec3 beyond = max(table_entry(islands, row, 3).xyz - middle, middle - table_entry(islands, row, 4).xyz);
    is_apart = max(beyond.x, max(beyond.y, beyond.z)) >= extent;
  } while (island < count && is_apart);
  return min(island, count);
}

void main() {
  int blob = own_item();
  int count = int(sizes.z);
  vec4 centre = table_entry(blobs, blob, 0);
  vec3 tail = table_entry(blobs, blob, 2).xyz;
  vec3 middle = centre.xyz + 0.5 * tail;
  float extent = centre.w * sizes.y + 0.5 * length(tail);
  float digest = IS_COUNTING == 1 ? 0.0 : digest_of(blob);
  int slot = begin_item();
  int island = next_island(-1, middle, extent);
  do {
    int row = min(island, count - 1);
    vec4 by_x = table_entry(islands, row, 0);
    vec4 by_y = table_entry(islands, row, 1);
    vec4 rect = table_entry(islands, row, 2);
    vec2 run = 0.5 * vec2(dot(by_x.xyz, tail), dot(by_y.xyz, tail));
    vec2 on_map = vec2(dot(by_x.xyz, middle) + by_x.w, dot(by_y.xyz, middle) + by_y.w) - 0.5;
    vec2 reach = abs(run) + centre.w * sizes.y / sizes.x + table_entry(islands, row, 3).w + 0.5;
    ivec2 first = ivec2(clamp(ceil(on_map - reach), rect.xy, rect.zw));
    ivec2 last = ivec2(clamp(floor(on_map + reach), rect.xy - 1.0, rect.zw - 1.0));
    bool shows = island < count && centre.w > 0.5 * sizes.x;
    list_box(slot, first, shows ? last : first - 1, digest);
    island = next_island(island, middle, extent);
  } while (island < count);
  end_item(slot);
}
