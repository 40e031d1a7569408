// Moves a field, and fills in with zeros.
//@ field previous
//@ const ivec2 shift
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  return is_inside(previous, at + shift) ? fetch(previous, at + shift) : vec4(0.0);
}
