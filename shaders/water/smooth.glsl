// Smooths a level's sources.
//@ field map
//@ stage fragment
#include "water/cells.glsl"

vec4 texel_value(ivec2 at) {
  return smoothed(map, at);
}
