// A field's first channel, for mark.glsl.
//@ field map
//@ stage fragment
#include "lib/fetch.glsl"

float value_at(ivec2 at) {
  return fetch(map, at).x;
}
