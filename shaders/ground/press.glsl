// Presses each column down to the underside of the bodies.
//@ field previous
//@ field gap
//@ stage fragment
#include "ground/column.glsl"

vec4 texel_value(ivec2 at) {
  vec4 column = texelFetch(previous, at, 0);
  float rest_depth = untouched_depth(at);
  column.w = MAX_GAP - texelFetch(gap, at, 0).x;
  column.x = max(column.x + min(headroom(column, rest_depth), 0.0), -rest_depth);
  if (is_pressed(column, rest_depth)) {
    column.y = max(column.y, -column.x);
    column.z = 0.0;
  }
  return column;
}
