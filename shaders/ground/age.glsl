// A texel's age. It reaches a little beyond a track, so that filters do not make an old edge look new.
//@ field layer
//@ const int reach
#include "lib/fetch.glsl"
#include "lib/pages.glsl"

float age_at(ivec2 at) {
  vec4 column = texelFetch(layer, at, 0);
  float around = 0.0;
  for (int i = 0; i < 4; i++) {
    around = max(around, fetch(layer, beside(at, reach * (2 * ivec2(i % 2, i / 2) - 1))).z);
  }
  return abs(column.x) + column.y > 0.0 ? column.z : around;
}
