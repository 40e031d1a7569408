// One direction of a Gaussian blur that leaves out the texels beyond the surface.
//@ field previous
//@ field places
//@ const ivec2 way
//@ const float spread  // in texels
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  int reach = int(ceil(2.0 * spread));
  vec2 total = vec2(0.0, 1e-20);
  for (int i = -reach; i <= reach; i++) {
    float weight = exp(-0.5 * float(i * i) / (spread * spread));
    ivec2 tap = at + i * way;
    total += weight * step(0.25, fetch(places, tap).w) * vec2(fetch(previous, tap).x, 1.0);
  }
  return vec4(total.x / total.y);
}
