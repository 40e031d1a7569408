// Presses a layer that makes no rims.
//@ loads pass_target
//@ stage fragment
#include "ground/pressing.glsl"

vec4 texel_value(ivec2 at) {
  return pressed(imageLoad(pass_target, at), at);
}
