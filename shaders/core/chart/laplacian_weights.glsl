// How strongly a texel is linked to each neighbour. Both ends of a link agree, and none is negative.
//@ field metric
//@ field live
//@ const float diagonal  // 1 gives the links to the corners, and 0 those to the sides
//@ stage fragment
#include "lib/fetch.glsl"

float link(ivec2 at, ivec2 direction) {
  vec3 between = 0.5 * (fetch(metric, at).xyz + fetch(metric, at + direction).xyz);
  float along = direction.y == 0 ? between.x : between.y;
  float turn = float(direction.x * direction.y);
  return max(turn == 0.0 ? along - abs(between.z) : turn * between.z, 0.0);
}

vec4 texel_value(ivec2 at) {
  ivec2 direction = ivec2(1, int(diagonal));
  ivec2 turned = ivec2(-direction.y, direction.x);
  return vec4(link(at, direction), link(at, turned), link(at, -direction), link(at, -turned)) * fetch(live, at).x;
}
