// Keeps a map as a base.
//@ field map
//@ stage fragment
#include "core/differences/half.glsl"

vec4 texel_value(ivec2 at) {
  return half_texel(map, at);
}
