// All that Python learns of a step. For each tile of 16 texels: the furthest that a column has moved since the
// maps were drawn, the highest that one stands, and the thickness that has been thrown.
//@ field thrown
//@ stage fragment
#include "ground/measure_change.glsl"

vec4 texel_value(ivec2 at) {
  vec2 most = vec2(0.0);
  for (int y = 0; y < 16; y++) {
    for (int x = 0; x < 16; x++) {
      ivec2 tap = 16 * at + ivec2(x, y);
      vec2 column = fetch(layer, tap).xy;
      most = max(most, vec2(change_of(column, tap), column.x));
    }
  }
  return vec4(most, texelFetch(thrown, at, 0).x, 0.0);
}
