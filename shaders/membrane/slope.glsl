// The slope along x and y, and the height, without the gutter.
//@ field height
//@ const int gutter
//@ const float texel
//@ const float unit_height  // the height that is written as 1
//@ stage fragment
#include "lib/fetch.glsl"

float rise(ivec2 at, ivec2 direction) {
  return fetch(height, at + direction).x - fetch(height, at - direction).x;
}

vec4 texel_value(ivec2 at) {
  ivec2 from = at + gutter;
  vec2 slope = vec2(rise(from, ivec2(1, 0)), rise(from, ivec2(0, 1))) / (2.0 * texel);
  return vec4(slope, fetch(height, from).x / unit_height, 1.0);
}
