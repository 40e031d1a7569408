// The map `age`. It reaches a little beyond a track, so that filters do not make an old edge look new.
//@ field layer
//@ const int reach
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  vec4 column = texelFetch(layer, at, 0);
  float around = max(max(fetch(layer, at + reach).z, fetch(layer, at + ivec2(reach, -reach)).z),
                     max(fetch(layer, at - reach).z, fetch(layer, at + ivec2(-reach, reach)).z));
  return vec4(abs(column.x) + column.y > 0.0 ? column.z : around);
}
