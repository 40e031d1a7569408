// Lets fog or droplets grow back, and clears them where a drop ran or a body passed.
//@ field previous
//@ field mask
//@ field runs          // over 1 where drops ran
//@ field gap
//@ const float touch_distance   // the gap under which a body touches; negative when there is no body
//@ const float amount
//@ const float growth  // the share of the way to `amount` that this step covers
//@ const float level   // the cover of open glass that nothing has cleared
//@ image R32F rounded
//@ fixed HAS_ROUNDED   // whether to fill that
//@ stage fragment
#include "lib/fetch.glsl"
#include "lib/rounding.glsl"

// A droplet's radius goes nearly as the cover's root, so each step adds about a tenth of a millimetre to it.
#define STEPS 6.0

// The droplets' files are then under half the size. Most glass is at the level, which stays exact.
float in_steps(float cover) {
  float size = floor(sqrt(max(cover, 0.0) / max(level, 1e-20)) * STEPS + 0.5) / STEPS;
  return size >= 1.0 ? level : round_to_byte(size * size * level, 0.0);
}

vec4 texel_value(ivec2 at) {
  float cover = mix(texelFetch(previous, at, 0).x, amount * fetch(mask, at).x, growth);
  float remaining = 1.0 - smoothstep(0.25, 1.5, fetch(runs, at).x);
  if (touch_distance > 0.0) {
    remaining *= smoothstep(0.5, 1.0, fetch(gap, at).x / touch_distance);
  }
  if (HAS_ROUNDED == 1) {
    imageStore(rounded, at, vec4(in_steps(cover * remaining)));
  }
  return vec4(cover * remaining);
}
