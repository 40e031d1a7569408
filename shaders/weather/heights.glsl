// The four heights of a column that sim/shelter.py describes.
//@ field of_floor
//@ field of_top
//@ const vec2 sunk  // texels by which the top and the floor are lowered
#include "weather/column.glsl"

#define STEPS 14
#define SPLASHED 1.0  // metres above a wet floor that are wet too, unless they are indoors
#define LEDGE 0.5     // metres of shelter, as under a sill, that do not end the reach

float most(vec3 shares) {
  return max(shares.x, max(shares.y, shares.z));
}

bool is_wet_at(vec3 place, float height, float lift) {
  vec3 higher = vec3(place.xy, height);
  return height < place.z + SPLASHED ? is_outdoors(higher, lift) : most(share_reaching(higher, 0.0, false)) > 0.0;
}

// Climbs in growing strides while the weather reaches the column, and then halves its way to the edge.
float reach_above(vec3 place, float lift, float top) {
  float reached = place.z;
  float stride = 3.0 * window.z;
  bool has_missed = false;
  for (int turn = 0; turn < STEPS + 4 && stride > 0.7 * window.z; turn++) {
    float height = min(reached + stride, top);
    bool is_wet = height < top && is_wet_at(place, height, lift);
    if (!is_wet && !has_missed && reached > place.z + 0.5 * SPLASHED) {
      height = min(height + LEDGE, top);
      is_wet = height < top && is_wet_at(place, height, lift);
    }
    reached = is_wet ? height : reached;
    has_missed = has_missed || !is_wet;
    stride = has_missed ? 0.5 * stride : min(1.7 * stride, max(1.2, 8.0 * window.z));
  }
  return reached;
}

float clear_above(vec3 place) {
  float stride = 6.0 * window.z;
  for (int turn = 0; turn < STEPS; turn++) {
    place.z += stride;
    stride *= 1.35;
    vec3 shares = share_reaching(place, 0.0, true);
    if (min(shares.x, min(shares.y, shares.z)) > 0.55) {
      break;
    }
  }
  return place.z;
}

vec4 texel_value(ivec2 at) {
  vec3 top = place_on(at, 0);
  vec3 bottom = place_on(at, 1);
  vec3 on_top = fetch(of_top, at).xyz;
  float reach = top.z + 8.0 * window.z;
  if (bottom.z < top.z) {
    reach = bottom.z + 6.0 * window.z;
    if (most(fetch(of_floor, at).xyz) > 0.0) {
      reach = max(reach, reach_above(bottom, lift_on(at, 1), top.z));
    }
  }
  float clear = top.z + 6.0 * window.z;
  if (min(on_top.x, min(on_top.y, on_top.z)) < 0.7) {
    clear = clear_above(top);
  }
  return vec4(top.z - sunk.x * window.z, bottom.z - sunk.y * window.z, reach, clear);
}
