// A field's own values, for block_max.glsl.
//@ field map
//@ stage fragment
#include "lib/fetch.glsl"

vec4 value_at(ivec2 at) {
  return fetch(map, at);
}
