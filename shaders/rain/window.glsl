// Carries a map of the whole chart over to an atlas's window. The patches get 1.
//@ field whole
//@ const vec4 to_whole  // the window's corner and its texel's sides, in that chart's texels
//@ const int first_patch
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  return at.x < first_patch ? fetch(whole, ivec2(to_whole.xy + (vec2(at) + 0.5) * to_whole.zw)) : vec4(1.0);
}
