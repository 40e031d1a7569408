// The map `age`.
//@ stage fragment
#include "ground/age.glsl"

vec4 texel_value(ivec2 at) {
  return vec4(age_at(at));
}
