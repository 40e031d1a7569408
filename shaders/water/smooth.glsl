// Smooths a level's sources. With a stride of 2, that takes them down to the next level.
//@ field map
//@ const ivec2 shift
//@ const int stride
//@ stage fragment
#include "water/cells.glsl"

vec4 texel_value(ivec2 at) {
  return smoothed(map, at * stride + shift);
}
