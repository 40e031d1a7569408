// Roughens the top of each wall with a noisy sideways shift. Floors, treads and untouched ground stay exact.
//@ field previous
//@ field places
//@ const float crumble  // in metres
//@ const float texel
//@ stage fragment
#include "ground/column.glsl"
#include "lib/noise.glsl"
#include "lib/pages.glsl"

vec4 texel_value(ivec2 at) {
  vec4 here = texelFetch(previous, at, 0);
  vec3 grain = off_grid(texelFetch(places, at, 0).xyz) / crumble;
  vec2 displacement = 0.55 * value_noise(grain / 5.0) + 0.45 * value_noise(grain.yxz / 1.8);
  vec2 shift = displacement * crumble / texel;
  ivec2 low = ivec2(floor(shift));
  vec2 share = shift - floor(shift);
  vec4 there = mix(
      mix(fetch(previous, beside(at, low)), fetch(previous, beside(at, low + ivec2(1, 0))), share.x),
      mix(fetch(previous, beside(at, low + ivec2(0, 1))), fetch(previous, beside(at, low + 1)), share.x), share.y);
  float near_top = smoothstep(-0.65, -0.3, max(here.x, there.x) / max(untouched_depth(at), 1e-9));
  return mix(here, there, near_top * step(0.75, fetch(places, beside(at, ivec2(floor(shift + 0.5)))).w));
}
