// Copies a map of the chart into a field that has a margin too.
//@ field map
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  ivec2 margin = textureSize(map, 0) - at;
  return min(margin.x, margin.y) > 0 ? fetch(map, at) : vec4(0.0);
}
