// How far each column has moved since the maps were drawn, for core/tiles/mark.glsl.
//@ field layer
//@ field last_drawn
//@ stage fragment
#include "lib/fetch.glsl"

float change_of(vec2 column, ivec2 at) {
  vec2 moved = abs(column - fetch(last_drawn, at).xy);
  return max(moved.x, moved.y);
}

float value_at(ivec2 at) {
  return change_of(fetch(layer, at).xy, at);
}
