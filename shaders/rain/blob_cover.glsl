// The summed density of the blobs, which is over 1 under them.
//@ stage fragment
#include "rain/metaballs.glsl"

vec4 texel_value(ivec2 at) {
  vec4 offsets;
  return sum_metaballs(at, offsets);
}
