// Advances every wave by one step. The field is the spectrum of height + i × that of a quarter period on.
//@ field previous
//@ const vec4 liquid  // gravity, surface tension over density, depth, viscosity
//@ const float seconds
//@ const float decay  // a second
//@ const float texel
//@ stage fragment
#include "lib/complex.glsl"

vec4 texel_value(ivec2 at) {
  ivec2 size = textureSize(previous, 0);
  float wavenumber = TAU * length(vec2(min(at, size - at)) / vec2(size));  // radians a texel
  float k = max(wavenumber / texel, 1e-6);
  float frequency = sqrt((liquid.x + liquid.y * k * k) * k * tanh(min(k * liquid.z, 10.0)));
  // Waves under four texels long would show the grid.
  float loss = decay + 2.0 * liquid.w * k * k + frequency * pow(wavenumber / 2.8, 8.0);
  vec2 turn = cos_sin(frequency * seconds) * vec2(1.0, -1.0);
  return vec4(exp(-loss * seconds) * complex_mul(texelFetch(previous, at, 0).xy, turn), 0.0, 0.0);
}
