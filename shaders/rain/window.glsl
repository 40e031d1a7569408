// Carries a map of the whole chart over to an atlas's window. The patches get 1.
//@ field whole
//@ field places         // of the atlas. Where their alpha is 0, so is the result
//@ const vec4 to_whole  // the window's corner and its texel's sides, in that chart's texels
//@ const int first_patch
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  float value = at.x < first_patch ? fetch(whole, ivec2(to_whole.xy + (vec2(at) + 0.5) * to_whole.zw)).x : 1.0;
  return vec4(fetch(places, at).w > 0.0 ? value : 0.0);
}
