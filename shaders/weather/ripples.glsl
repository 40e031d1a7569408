// Packs what a material reads in each frame. Red and green: the slope of the rings, on a tile that repeats.
// Blue: how much moving bodies have stirred the water. Alpha: the share of its wetness that they leave the ground.
//@ field rings
//@ field movers
//@ stage fragment
#include "lib/fetch.glsl"
#include "lib/rounding.glsl"

vec4 texel_value(ivec2 at) {
  vec2 marks = texelFetch(movers, at, 0).yz;
  return vec4(fetch(rings, at).xy, round_within(marks.y, 1.0 / 64.0), round_within(1.0 - marks.x, 1.0 / 64.0));
}
