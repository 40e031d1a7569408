// The layer is a column of material at each texel. Untouched, all four of its channels are 0.
//   x  metres above the untouched top: negative in a print, positive in a rim
//   y  the deepest that it has been pressed, in metres
//   z  seconds since it was disturbed
//   w  MAX_GAP less the height of the lowest body over the floor, so 0 with no body
//@ field depth_weights      // each texel's share of the depth, from a vertex group
//@ fixed HAS_DEPTH_WEIGHTS
//@ const vec2 sizes  // the layer's depth, and the height up to which bodies are noticed
#include "lib/fetch.glsl"

#define DEPTH sizes.x
#define MAX_GAP sizes.y

float untouched_depth(ivec2 at) {
  return HAS_DEPTH_WEIGHTS == 1 ? DEPTH * fetch(depth_weights, at).x : DEPTH;
}

// How far the column can rise before it meets a body.
float headroom(vec4 column, float rest_depth) {
  return column.w > 1e-4 * DEPTH ? MAX_GAP - column.w - rest_depth - column.x : 1e9;
}

bool is_pressed(vec4 column, float rest_depth) {
  return headroom(column, rest_depth) < 1e-3 * DEPTH;
}

// Whether the column is under a body that is in the layer, touching it or not. The floor of a track just
// behind a wheel is covered, so no rim lands on it.
bool is_covered(vec4 column, float rest_depth) {
  return headroom(column, rest_depth) + min(column.x, 0.0) < 1e-3 * DEPTH;
}
