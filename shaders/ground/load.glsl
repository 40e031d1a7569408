// For core/tiles/mark.glsl: the thickness that a cell has to carry. It is over 0 in every covered cell.
//@ field displaced
//@ stage fragment
#include "lib/fetch.glsl"

float value_at(ivec2 at) {
  vec4 cell = fetch(displaced, at);
  return max(cell.z, 1e-30 * cell.x);
}
