// Advances every wave by one step. The field is the spectrum of height + i × potential.
//@ field previous
//@ field pushes       // the spectrum of the change in draught: upper layer + i × lower layer
//@ const vec4 liquid  // gravity, surface tension over density, depth, viscosity
//@ const vec2 layers  // the depths of the layers' floors
//@ const float push
//@ const float blur   // of the pushes, in texels
//@ const float seconds
//@ const float last_seconds  // the last step's seconds
//@ const float decay  // a second
//@ const float texel
//@ stage fragment
#include "lib/complex.glsl"

// The spectra of the real part and of the imaginary part.
vec4 split_spectra(sampler2D spectrum, ivec2 at, ivec2 size) {
  vec2 here = texelFetch(spectrum, at, 0).xy;
  vec2 there = texelFetch(spectrum, (size - at) % size, 0).xy;
  return 0.5 * vec4(here.x + there.x, here.y - there.y, here.y + there.y, there.x - here.x);
}

vec4 texel_value(ivec2 at) {
  ivec2 size = textureSize(previous, 0);
  float wavenumber = TAU * length(vec2(min(at, size - at)) / vec2(size));  // radians a texel
  float k = max(wavenumber / texel, 1e-6);
  float frequency = sqrt((liquid.x + liquid.y * k * k) * k * tanh(min(k * liquid.z, 10.0))) + 1e-9;
  float angle = frequency * seconds;
  vec4 wave = split_spectra(previous, at, size);

  if (push != 0.0 && wavenumber > 0.0) {
    // Water displaced at a depth z is felt at the surface as exp(-kz).
    vec2 attenuation = exp(-k * layers);
    vec4 pushed = split_spectra(pushes, at, size);
    // Filters out the rate of the steps and the jagged outline of a body, which would both make waves.
    float smoothing = exp(-pow(angle / 3.0, 4.0) - 0.5 * pow(wavenumber * blur, 2.0));
    wave.xy += push * smoothing * ((1.0 - attenuation.x) * pushed.xy + (attenuation.x - attenuation.y) * pushed.zw) / k;
  }

  // For slow waves the potential is the true one, which leaks least through walls.
  // For fast waves it is in proportion to the height a quarter period on, which no wall can amplify.
  float ratio = frequency / sqrt(1.0 + 4.0 * angle * angle);
  wave.zw *= sqrt((1.0 + 4.0 * angle * angle) / (1.0 + pow(2.0 * frequency * last_seconds, 2.0)));
  vec2 turn = cos_sin(angle);
  vec2 height = turn.x * wave.xy + turn.y * ratio * wave.zw;
  vec2 potential = turn.x * wave.zw - turn.y / ratio * wave.xy;

  // Waves under four texels long would show the grid.
  float loss = decay + 2.0 * liquid.w * k * k + frequency * pow(wavenumber / 2.8, 8.0);
  return vec4(exp(-loss * seconds) * (height + vec2(-potential.y, potential.x)), 0.0, 0.0);
}
