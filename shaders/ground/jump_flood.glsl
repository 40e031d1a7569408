// One round of jump flooding: each covered cell finds the offset to the nearest free one.
//@ field previous
//@ const int jump
//@ stage fragment
#include "lib/pages.glsl"

vec4 texel_value(ivec2 at) {
  vec4 best = texelFetch(previous, at, 0);
  for (int i = 0; i < 9; i++) {
    ivec2 way = jump * (ivec2(i % 3, i / 3) - 1);
    ivec2 tap = clamp(beside(at, way), ivec2(0), textureSize(previous, 0) - 1);
    vec2 offset = vec2(PAGE == 0 ? tap - at : way) + texelFetch(previous, tap, 0).xy;
    bool nearer = dot(offset, offset) < min(dot(best.xy, best.xy), 1e10);
    best.xy = nearer ? offset : best.xy;
  }
  return best;
}
