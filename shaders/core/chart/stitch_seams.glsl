// Gives each gutter texel beside a seam the value from across it.
//@ field previous
//@ field links  // where to read; other texels are linked to themselves
//@ field on_mesh
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  vec2 link = texelFetch(links, at, 0).xy;
  vec4 total = vec4(0.0);
  float weights = 0.0;
  for (int i = 0; i < 4; i++) {
    ivec2 tap = ivec2(floor(link)) + ivec2(i % 2, i / 2);
    vec2 share = 1.0 - abs(link - vec2(tap));
    float weight = share.x * share.y * fetch(on_mesh, tap).x;
    total += weight * fetch(previous, tap);
    weights += weight;
  }
  return weights > 0.0 ? total / weights : texelFetch(previous, at, 0);
}
