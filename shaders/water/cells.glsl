// A level's nodes are joined through the cells between them. A cell has the place of its lowest corner.
//@ field cells  // x scales the Laplacian, and is 0 in a wall. y is the node's loss in a second
//@ const ivec4 level  // where it lies in that atlas, and its size. Other fields here are the level's own
#include "lib/fetch.glsl"

// 1 for each open cell round a node, in the order of FETCH_FOUR.
vec4 open_round(ivec2 at) {
  return step(1e-6, FETCH_FOUR(cells, level.xy + clamp(at, ivec2(0), level.zw - 1) - 1));
}

// The mean of the cells round a node, each of which is the mean of its corners. It stops at walls.
vec4 smoothed(sampler2D map, ivec2 at) {
  vec4 open_cells = open_round(at);
  float count = dot(open_cells, vec4(1.0));
  vec4 total = count * fetch(map, at)
             + (open_cells.x + open_cells.y) * fetch(map, at + ivec2(0, -1))
             + (open_cells.z + open_cells.w) * fetch(map, at + ivec2(0, 1))
             + (open_cells.x + open_cells.z) * fetch(map, at + ivec2(-1, 0))
             + (open_cells.y + open_cells.w) * fetch(map, at + ivec2(1, 0))
             + open_cells.x * fetch(map, at + ivec2(-1, -1)) + open_cells.y * fetch(map, at + ivec2(1, -1))
             + open_cells.z * fetch(map, at + ivec2(-1, 1)) + open_cells.w * fetch(map, at + ivec2(1, 1));
  return total / max(4.0 * count, 1.0);
}
