// One direction of the Gaussian blur that rounds off edges. It fills the gutters from the mesh.
//@ field previous
//@ field places
//@ const float sigma  // in texels
//@ fixed TAPS          // on each side
//@ fixed IS_FIRST      // the first direction is along x, and leaves its total weight in z for the second
//@ stage fragment
#include "lib/fetch.glsl"
#include "lib/pages.glsl"

vec3 weighted_sample(ivec2 tap) {
  vec3 value = fetch(previous, tap).xyz;
  float cover = fetch(places, tap).w;
  return vec3(value.xy, 1.0) * (IS_FIRST == 1 ? (cover > 0.75 ? 1.0 : 1e-4 * cover) : value.z);
}

vec4 texel_value(ivec2 at) {
  ivec2 direction = ivec2(IS_FIRST, 1 - IS_FIRST);
  vec3 total = weighted_sample(at) + vec3(0.0, 0.0, 1e-20);
  // Each weight follows from the last by a ratio, which shrinks by a ratio of its own.
  float ratio = exp(-0.5 / (sigma * sigma));
  float shrinking = ratio * ratio;
  float weight = 1.0;
  for (int i = 1; i <= TAPS; i++) {
    weight *= ratio;
    ratio *= shrinking;
    total += weight * (weighted_sample(beside(at, i * direction)) + weighted_sample(beside(at, -i * direction)));
  }
  return vec4(total.xy / total.z, total.z, 0.0);
}
