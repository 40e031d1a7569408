// The least gap in each block of 32 by 32 texels.
//@ field gap
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  vec4 least = vec4(1e30);
  for (int i = 0; i < 256; i++) {
    least = min(least, FETCH_FOUR(gap, 32 * at + 2 * ivec2(i & 15, i >> 4)));
  }
  return vec4(min(min(least.x, least.y), min(least.z, least.w)));
}
