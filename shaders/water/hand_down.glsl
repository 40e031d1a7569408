// Adds a level's smoothed sources to those of the next level, smoothing them once more.
//@ field map
//@ const ivec2 shift
//@ loads pass_target
//@ stage fragment
#include "water/cells.glsl"

vec4 texel_value(ivec2 at) {
  return imageLoad(pass_target, at) + smoothed(map, 2 * at + shift);
}
