// The entries of a TileList, for the tiles that have a high enough mark within reach.
//@ field marks
//@ const float least
//@ const int reach  // in tiles
//@ stage fragment
#include "lib/fetch.glsl"
#include "lib/pages.glsl"

vec4 texel_value(ivec2 at) {
  float most = 0.0;
  for (int y = -reach; y <= reach; y++) {
    for (int x = -reach; x <= reach; x++) {
      most = max(most, fetch(marks, beside(at, ivec2(x, y))).x);
    }
  }
  return most >= least ? vec4(vec2(at), 0.0, 0.0) : vec4(-1.0);
}
