// The foam of broken waves, before that of bodies is added.
//@ field crests
//@ const float amount
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  return vec4(floor(fetch(crests, at).x * amount * 256.0) / 256.0);
}
