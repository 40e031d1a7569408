// Moves a part of a field, and fills in with zeros.
//@ field previous
//@ const ivec2 shift
//@ const ivec4 part  // its first texel, and the one after its last
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  ivec2 margin = min(at + shift - part.xy, part.zw - 1 - at - shift);
  return min(margin.x, margin.y) >= 0 ? fetch(previous, at + shift) : vec4(0.0);
}
