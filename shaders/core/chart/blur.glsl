// One direction of a Gaussian blur that leaves out the texels beyond the surface.
//@ field previous
//@ field places
//@ const ivec2 direction
//@ const float sigma  // in texels
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  int radius = int(ceil(2.0 * sigma));
  vec2 total = vec2(0.0, 1e-20);
  for (int i = -radius; i <= radius; i++) {
    float weight = exp(-0.5 * float(i * i) / (sigma * sigma));
    ivec2 tap = at + i * direction;
    total += weight * step(0.25, fetch(places, tap).w) * vec2(fetch(previous, tap).x, 1.0);
  }
  return vec4(total.x / total.y);
}
