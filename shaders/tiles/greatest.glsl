// The greatest value of each channel in a tile.
//@ field map
//@ const int side
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  vec4 most = vec4(0.0);
  for (int y = 0; y < side; y++) {
    for (int x = 0; x < side; x++) {
      most = max(most, fetch(map, at * side + ivec2(x, y)));
    }
  }
  return most;
}
