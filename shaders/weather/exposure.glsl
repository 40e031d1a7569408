// How much of the weather lands on one layer, in each of three winds. Alpha is -1 where a floor goes on into a wall.
//@ fixed IS_FLOOR
//@ field of_floor    // used for a top that is the floor too
//@ const float gain  // A part of the rain is enough to soak a surface.
#include "weather/column.glsl"

vec4 texel_value(ivec2 at) {
  vec2 heights = fetch(surfaces, at).xy;
  vec3 landing = fetch(of_floor, at).xyz;
  if (heights.x < -limit) {
    landing = vec3(1.0);
  } else if (IS_FLOOR == 1 || heights.x > heights.y) {
    landing = min(gain * share_reaching(place_on(at, IS_FLOOR), lift_on(at, IS_FLOOR), heights.x == heights[IS_FLOOR]), 1.0);
  }
  bool is_buried = IS_FLOOR == 1 && heights.x > heights.y && !is_outdoors(place_on(at, 1), lift_on(at, 1));
  return vec4(landing, is_buried ? -1.0 : 0.0);
}
