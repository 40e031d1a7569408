// The drops on a lens as the picture sees them: each pixel's light crosses a disc of the glass.
// Red and green hold the mean slope of the water in that disc, blue its share, and alpha 1.
//@ field drops
//@ const float radius  // of the disc, in texels
//@ stage fragment
#include "lib/fetch.glsl"

#define TAPS 96

vec4 texel_value(ivec2 at) {
  vec3 total = vec3(0.0);
  for (int i = 0; i < TAPS; i++) {
    float turn = 2.3999632 * float(i);  // the golden angle
    vec2 offset = vec2(cos(turn), sin(turn)) * (radius * sqrt((float(i) + 0.5) / float(TAPS)));
    vec4 water = fetch(drops, at + ivec2(round(offset)));
    total += vec3(water.xy, 1.0) * smoothstep(-0.1, 0.25, water.w) * float(water.w != 0.0);
  }
  return vec4(total.xy / (total.z + 0.04 * float(TAPS)), total.z / float(TAPS), 1.0);
}
