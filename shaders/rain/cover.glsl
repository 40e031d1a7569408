// How much of a patch shows at each place of a wide surface: its drops, its fog and its droplets.
// Alpha is how much streams flow, or -1 where the surface is level.
//@ field previous
//@ field whole    // the same, where nothing has been wiped
//@ field gap
//@ const float touch_distance  // the gap under which a body touches; negative when there is no body
//@ const vec3 growth           // the share of the way back that this step covers
//@ const float flow
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  vec4 cover = mix(texelFetch(previous, at, 0), texelFetch(whole, at, 0), vec4(growth, 1.0));
  float remaining = touch_distance > 0.0 ? smoothstep(0.5, 1.0, fetch(gap, at).x / touch_distance) : 1.0;
  return vec4(cover.xyz * remaining, cover.w * (cover.w > 0.0 ? flow : 1.0));
}
