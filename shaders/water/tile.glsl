// Puts one level of a window in the atlas: its slopes and its height.
//@ field total
//@ const ivec2 first  // its lowest texel there
//@ const vec2 sizes   // metres between nodes, and the least height that counts
//@ stage fragment
#include "water/totals.glsl"

float rise(ivec2 at, ivec2 way) {
  vec2 ahead = fetch(total, at + way).xy;
  vec2 behind = fetch(total, at - way).xy;
  return (ahead.x - behind.x) * ahead.y * behind.y;
}

vec4 texel_value(ivec2 at) {
  ivec2 node = at - first;
  // The Cubic filter and the wide difference both flatten short waves, so this sharpens them.
  vec2 near = vec2(rise(node, ivec2(1, 0)), rise(node, ivec2(0, 1)));
  vec2 far = vec2(rise(node, ivec2(2, 0)), rise(node, ivec2(0, 2)));
  vec2 slope = (0.8 * near - 0.15 * far) / sizes.x;
  return rounded(vec4(slope, fetch(total, node).x, 0.0), vec4(1.0 / 2048.0, 1.0 / 2048.0, sizes.y, 1.0));
}
