// Adds what each tile's cells throw to its total.
//@ field displaced
//@ fixed SIDE  // in cells
//@ loads pass_target
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  float total = imageLoad(pass_target, at).x;
  for (int i = 0; i < SIDE * SIDE; i++) {
    ivec2 cell = at * SIDE + ivec2(i % SIDE, i / SIDE);
    total += float(is_inside(displaced, cell)) * fetch(displaced, cell).w;
  }
  return vec4(total);
}
