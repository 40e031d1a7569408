// The share of its frost that each texel has: none where a body passed, and then more and more.
//@ field previous
//@ field gap
//@ const float touch_distance  // the gap under which a body touches; negative when there is no body
//@ const float growth
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  float most = touch_distance > 0.0 ? smoothstep(0.5, 1.0, fetch(gap, at).x / touch_distance) : 1.0;
  return vec4(min(texelFetch(previous, at, 0).x + growth, most));
}
