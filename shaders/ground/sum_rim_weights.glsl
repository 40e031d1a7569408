// Sums the texels' rim weights into cells, in the x channel.
//@ field previous
//@ field rim_weight
//@ stage fragment
#include "ground/rim_cells.glsl"

// The weights of two texels in a line, the first of them at `offset` from the cell's own first.
vec2 weights_of(int first, int offset, int size) {
  vec2 offsets = vec2(ivec2(offset, offset + 1));
  vec2 taps = float(first) + offsets;
  vec2 on_map = PAGE == 0 ? step(0.0, taps) * step(taps, vec2(float(size - 1))) : vec2(1.0);
  return spline((offsets + 0.5) / float(CELL) - 0.5) * on_map;
}

vec4 texel_value(ivec2 at) {
  ivec2 first = at * CELL;
  ivec2 size = textureSize(rim_weight, 0);
  float total = CELL == 1 ? fetch(rim_weight, at).x : 0.0;
  for (int y = -CELL; CELL > 1 && y < 2 * CELL; y += 2) {
    for (int x = -CELL; x < 2 * CELL; x += 2) {
      vec4 weights = four_weights(weights_of(first.x, x, size.x), weights_of(first.y, y, size.y));
      total += dot(weights, FETCH_FOUR(rim_weight, beside_in(PAGE * CELL, first, ivec2(x, y))));
    }
  }
  return vec4(total, texelFetch(previous, at, 0).yzw);
}
