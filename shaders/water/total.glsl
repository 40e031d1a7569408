// The height of a level's own waves and of all longer ones. y is 1 at a node in open water.
//@ field waves
//@ field spread
//@ const float border  // nodes within which its own waves fade out, or 0
//@ fixed HAS_LONGER
//@ stage fragment
#include "water/cells.glsl"

vec4 texel_value(ivec2 at) {
  ivec2 inside = min(at, level.zw - 1 - at);
  vec2 fade = smoothstep(0.0, max(border, 1e-3), vec2(inside) - min(border, 4.0));
  float height = texelFetch(waves, level.xy + at, 0).x * fade.x * fade.y;
  if (HAS_LONGER == 1) {
    vec2 longer = smoothed(spread, at).xy;
    height += longer.x / max(longer.y, 1e-6);
  }
  return vec4(height, 1.0, 0.0, 0.0) * min(dot(open_round(at), vec4(1.0)), 1.0);
}
