// Whether the weather reaches a place along each of the ways that it comes from.
//@ depth slants  // the scenery as each way sees it, in tiles of four by four
//@ field ways    // a Table: the shear and the tile's middle; its half size and texel; the share in each wind
//@ const ivec2 way_counts  // of those that the weather falls along, and of all. The rest come from the sides
//@ const float limit       // the height at depth 0
#include "lib/table.glsl"
//@ stage fragment

// The place is first raised by `lift` texels, off its own surface. All four nearest texels must be under it,
// so that nothing gets through a thin wall.
bool is_reached(vec3 place, float lift, int way, bool if_off_map) {
  vec4 lean = table_entry(ways, way, 0);
  vec4 size = table_entry(ways, way, 1);
  int side = textureSize(slants, 0).x / 4;
  float height = place.z + lift * size.z;
  vec2 at = ((place.xy - lean.xy * height - lean.zw) / size.xy * 0.5 + 0.5) * float(side) - 0.5;
  ivec2 low = clamp(ivec2(floor(at)), ivec2(0), ivec2(side - 2));
  ivec2 corner = low + side * ivec2(way % 4, way / 4);
  float depth = min(min(texelFetch(slants, corner, 0).x, texelFetch(slants, corner + ivec2(1, 0), 0).x),
    min(texelFetch(slants, corner + ivec2(0, 1), 0).x, texelFetch(slants, corner + ivec2(1, 1), 0).x));
  vec2 beyond = abs(at - vec2(low) - 0.5);
  return max(beyond.x, beyond.y) > 1.5 ? if_off_map : height >= limit * (1.0 - 2.0 * depth);
}

bool is_outdoors(vec3 place, float lift) {
  for (int way = way_counts.y - 1; way >= 0; way--) {
    if (is_reached(place, lift, way, false)) {
      return true;
    }
  }
  return false;
}

// The share of what falls that reaches a place, in each of three winds.
vec3 share_reaching(vec3 place, float lift, bool if_off_map) {
  vec3 total = vec3(0.0);
  for (int way = 0; way < way_counts.x; way++) {
    total += is_reached(place, lift, way, if_off_map) ? table_entry(ways, way, 2).xyz : vec3(0.0);
  }
  return total;
}

float lift_for(float slope) {
  return 0.6 + 1.6 * min(slope, 3.0);
}
