// The layer is a column of material at each texel. Untouched, all four of its channels are 0.
//   x  metres above the untouched top: negative in a print, positive in a rim
//   y  the deepest that it has been pressed, in metres
//   z  seconds since it was disturbed
//   w  how far a body hangs into the space that is watched for contact
//@ field shares      // of the depth, from a vertex group
//@ fixed HAS_SHARES
//@ const vec2 sizes  // the layer's depth, and the height that is watched
#include "lib/fetch.glsl"

#define DEPTH sizes.x
#define REACH sizes.y

float untouched(ivec2 at) {
  return HAS_SHARES == 1 ? DEPTH * fetch(shares, at).x : DEPTH;
}

// How far the column can rise before it meets a body.
float headroom(vec4 column, float rest) {
  return column.w > 1e-4 * DEPTH ? REACH - column.w - rest - column.x : 1e9;
}

bool is_held(vec4 column, float rest) {
  return headroom(column, rest) < 1e-3 * DEPTH;
}

// Under a body that is in the layer. A track's floor behind a wheel is covered, so nothing lands on it.
bool is_covered(vec4 column, float rest) {
  return headroom(column, rest) + min(column.x, 0.0) < 1e-3 * DEPTH;
}
