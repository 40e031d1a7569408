// Ages each track, and fills it at an even pace so that it is gone at the set age.
//@ loads pass_target
//@ const float seconds
//@ const float fill_time  // 0 for never
//@ stage fragment
#include "ground/column.glsl"

vec4 texel_value(ivec2 at) {
  vec4 column = imageLoad(pass_target, at);
  float rest_depth = untouched_depth(at);
  if (is_pressed(column, rest_depth)) {
    return vec4(column.xy, 0.0, column.w);
  }
  if (fill_time > 0.0) {
    float left = max(1.0 - seconds / max(fill_time - column.z, 1e-6), 0.0);
    column.x += min(column.x * (left - 1.0), headroom(column, rest_depth));
    column.y *= left;
  }
  column.z = abs(column.x) + column.y > 0.0 ? column.z + seconds : 0.0;
  return column;
}
