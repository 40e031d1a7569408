// A map's rise over one texel along x and along y, and its height.
//@ field heights
//@ stage fragment
#include "lib/fetch.glsl"

float rise(ivec2 at, ivec2 direction) {
  ivec2 ahead = min(at + direction, textureSize(heights, 0) - 1);
  ivec2 behind = max(at - direction, ivec2(0));
  return (fetch(heights, ahead).x - fetch(heights, behind).x) / max(length(vec2(ahead - behind)), 1.0);
}

vec4 texel_value(ivec2 at) {
  return vec4(rise(at, ivec2(1, 0)), rise(at, ivec2(0, 1)), fetch(heights, at).x, 1.0);
}
