// Presses a column down to the underside of the bodies.
//@ field gap
#include "ground/column.glsl"

vec4 pressed(vec4 column, ivec2 at) {
  float rest_depth = untouched_depth(at);
  column.w = MAX_GAP - texelFetch(gap, at, 0).x;
  column.x = max(column.x + min(headroom(column, rest_depth), 0.0), -rest_depth);
  if (is_pressed(column, rest_depth)) {
    column.y = max(column.y, -column.x);
    column.z = 0.0;
  }
  return column;
}
