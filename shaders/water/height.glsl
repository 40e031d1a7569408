// The water's height over its chart.
//@ field total
//@ field last_lap
//@ const ivec4 inside  // the first and the last texel that has waves of its own
//@ const ivec2 shift
//@ const float fade    // how much is left of the waves from a loop's last lap
//@ const float finest  // metres
//@ fixed HAS_LAP
//@ stage fragment
#include "water/totals.glsl"

vec4 texel_value(ivec2 at) {
  ivec2 node = clamp(at, inside.xy, inside.zw) + shift;
  float height = extended(total, node) + (HAS_LAP == 1 ? fade * extended(last_lap, node) : 0.0);
  return rounded(vec4(height), vec4(finest));
}
