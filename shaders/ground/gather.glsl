// Sums each texel's room, in x, and what has landed on it, in y, into cells. z stays 1 off the mesh.
//@ field previous
//@ field room
//@ stage fragment
#include "ground/cells.glsl"

vec4 texel_value(ivec2 at) {
  vec2 total = vec2(0.0);
  for (int y = -cell_side; y < 2 * cell_side; y++) {
    for (int x = -cell_side; x < 2 * cell_side; x++) {
      ivec2 tap = at * cell_side + ivec2(x, y);
      vec2 weight = spline((vec2(ivec2(x, y)) + 0.5) / float(cell_side) - 0.5);
      total += weight.x * weight.y * float(is_inside(room, tap)) * fetch(room, tap).xy;
    }
  }
  return vec4(total, texelFetch(previous, at, 0).z, 0.0);
}
