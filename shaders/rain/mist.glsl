// Lets fog or droplets grow back, and clears them where a drop ran or a body passed.
//@ field previous
//@ field mask
//@ field runs          // over 1 where drops ran
//@ field gap
//@ const float touch_distance   // the gap under which a body touches; negative when there is no body
//@ const float amount
//@ const float growth  // the share of the way to `amount` that this step covers
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  float cover = mix(texelFetch(previous, at, 0).x, amount * fetch(mask, at).x, growth);
  float remaining = 1.0 - smoothstep(0.25, 1.5, fetch(runs, at).x);
  if (touch_distance > 0.0) {
    remaining *= smoothstep(0.5, 1.0, fetch(gap, at).x / touch_distance);
  }
  return vec4(cover * remaining);
}
