// How far each column has moved since the maps were drawn, and how high it stands, for core/tiles/block_max.glsl.
//@ field layer
//@ field last_drawn
//@ stage fragment
#include "lib/fetch.glsl"

vec4 value_at(ivec2 at) {
  vec2 column = fetch(layer, at).xy;
  vec2 moved = abs(column - fetch(last_drawn, at).xy);
  return vec4(max(moved.x, moved.y), column.x, 0.0, 0.0);
}
