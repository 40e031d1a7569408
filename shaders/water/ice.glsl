// Fills the map `ice`, which `Water` describes.
//@ field shelter
//@ const vec4 facts  // the share that is frozen, 1 in snowy weather, and the map's size
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  float exposure = fetch(shelter, ivec2((vec2(at) + 0.5) / facts.zw * vec2(textureSize(shelter, 0)))).x;
  return vec4(facts.x, facts.x * facts.y * exposure, 0.0, 1.0);
}
