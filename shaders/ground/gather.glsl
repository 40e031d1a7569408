// Sums each texel's room into cells, in x.
//@ field previous
//@ field room
//@ stage fragment
#include "ground/cells.glsl"

#define SPAN (CELL == 1 ? 1 : 3 * CELL)

vec4 texel_value(ivec2 at) {
  float total = 0.0;
  for (int y = 0; y < SPAN; y++) {
    for (int x = 0; x < SPAN; x++) {
      ivec2 offset = ivec2(x, y) - SPAN / 3;
      vec2 weight = spline((vec2(offset) + 0.5) / float(CELL) - 0.5);
      total += weight.x * weight.y * float(is_inside(room, at * CELL + offset)) * fetch(room, at * CELL + offset).x;
    }
  }
  return vec4(total, texelFetch(previous, at, 0).yzw);
}
