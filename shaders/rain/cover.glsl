// The shares of a wide surface's cover that wipers have left: of its drops, its fog and its droplets.
// Alpha is how much streams flow.
//@ field previous
//@ field gap
//@ const float touch_distance  // the gap under which a body touches; negative when there is no body
//@ const vec3 growth           // the share of the way back that this step covers
//@ const float flow
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  vec3 shares = 1.0 - (1.0 - texelFetch(previous, at, 0).xyz) * (1.0 - growth);
  float remaining = touch_distance > 0.0 ? smoothstep(0.5, 1.0, fetch(gap, at).x / touch_distance) : 1.0;
  return vec4(shares * remaining, flow);
}
