// The spectrum of wind waves at a time.
//@ field spectrum  // each wave's complex amplitude, and its turns in a second
//@ const float time
//@ stage fragment
#include "lib/complex.glsl"

vec4 texel_value(ivec2 at) {
  vec4 wave = texelFetch(spectrum, at, 0);
  return vec4(complex_mul(wave.xy, cos_sin(TAU * fract(-wave.z * time))), 0.0, 0.0);
}
