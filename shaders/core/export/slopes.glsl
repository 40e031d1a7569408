// A map's rise over one texel along x and along y, and its height.
//@ field heights
//@ stage fragment
#include "lib/fetch.glsl"

float rise(ivec2 at, ivec2 way) {
  ivec2 ahead = min(at + way, textureSize(heights, 0) - 1);
  ivec2 behind = max(at - way, ivec2(0));
  return (fetch(heights, ahead).x - fetch(heights, behind).x) / max(length(vec2(ahead - behind)), 1.0);
}

vec4 texel_value(ivec2 at) {
  return vec4(rise(at, ivec2(1, 0)), rise(at, ivec2(0, 1)), fetch(heights, at).x, 1.0);
}
