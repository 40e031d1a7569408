// One corner of the box that a tile's texels lie in.
//@ field places
//@ const int side
//@ const float sense  // 1 gives the highest corner, and -1 the lowest, negated
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  vec3 most = vec3(-1e30);
  for (int y = 0; y < side; y++) {
    for (int x = 0; x < side; x++) {
      vec4 place = fetch(places, at * side + ivec2(x, y));
      most = place.w > 0.0 ? max(most, sense * place.xyz) : most;
    }
  }
  return vec4(most, 0.0);
}
