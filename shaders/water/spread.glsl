// Brings the next level's heights up to this one's nodes, through open cells. y is the weight that they came with.
//@ field coarse
//@ const ivec2 shift
//@ stage fragment
#include "water/cells.glsl"

vec4 texel_value(ivec2 at) {
  // Of each cell, one corner is a node of the next level.
  ivec2 low = (at + shift) >> 1;
  ivec2 high = (at + shift + 1) >> 1;
  vec4 open_cells = open_round(at);
  return open_cells.x * fetch(coarse, low) + open_cells.y * fetch(coarse, ivec2(high.x, low.y))
       + open_cells.z * fetch(coarse, ivec2(low.x, high.y)) + open_cells.w * fetch(coarse, high);
}
