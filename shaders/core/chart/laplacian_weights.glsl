// How strongly a texel is tied to each neighbour. Both ends of a tie agree, and none is negative.
//@ field metric
//@ field live
//@ const float diagonal  // 1 gives the ties to the corners, and 0 those to the sides
//@ stage fragment
#include "lib/fetch.glsl"

float tie(ivec2 at, ivec2 way) {
  vec3 between = 0.5 * (fetch(metric, at).xyz + fetch(metric, at + way).xyz);
  float along = way.y == 0 ? between.x : between.y;
  float turn = float(way.x * way.y);
  return max(turn == 0.0 ? along - abs(between.z) : turn * between.z, 0.0);
}

vec4 texel_value(ivec2 at) {
  ivec2 way = ivec2(1, int(diagonal));
  ivec2 turned = ivec2(-way.y, way.x);
  return vec4(tie(at, way), tie(at, turned), tie(at, -way), tie(at, -turned)) * fetch(live, at).x;
}
