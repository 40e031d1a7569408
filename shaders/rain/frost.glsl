// The freezing time up to which each texel shows its ice. What is over 1 is rime.
//@ field left        // see regrow.glsl
//@ field mask
//@ field inset       // metres from the outline, where the ferns are a tile that knows nothing of it
//@ const vec3 reach  // the greatest inset, the metres over which ferns thin out, and the amount
//@ stage fragment
#include "lib/fetch.glsl"
#include "lib/noise.glsl"

vec4 texel_value(ivec2 at) {
  vec2 place = (vec2(at) + 0.5) / vec2(textureSize(left, 0)) * vec2(textureSize(inset, 0));
  float metres = fetch_bilinear(inset, place - 0.5).x;
  float uneven = value_noise(off_grid(vec3(place / 24.0, 0.0))).x;
  float level = reach.z;
  if (reach.x > 0.0) {
    float inwards = metres * (1.0 + 0.6 * uneven * (1.0 - reach.z));
    level = clamp((reach.y * reach.z + reach.x * reach.z * reach.z - inwards) / reach.y, 0.0, 1.0);
    level *= 1.0 + exp(-inwards / (0.07 * reach.y));
  }
  float share = texelFetch(left, at, 0).x;
  return vec4(floor(level * share * share * fetch(mask, at).x * 512.0 + 0.5) / 512.0);
}
