// How readily each texel takes a share of a rim, in x and y. z stays 1 where the mesh ends.
//@ field previous  // in x, the free ground round about
//@ field layer
//@ field places
//@ const float in_the_open  // what that comes to far from any body
//@ const float clumping
//@ const float clod  // its width in metres
//@ stage fragment
#include "ground/column.glsl"
#include "lib/noise.glsl"

vec4 texel_value(ivec2 at) {
  vec4 around = texelFetch(previous, at, 0);
  vec4 column = texelFetch(layer, at, 0);
  float rest = untouched(at);
  if (around.z > 0.5 || is_covered(column, rest)) {
    return vec4(0.0, 0.0, around.z, 0.0);
  }
  // Little lies right against a body, which rounds the crest and keeps its height the same on any grid.
  float room = 0.01 + smoothstep(0.5, 1.0, around.x / in_the_open);
  room *= clamp(headroom(column, rest) / (0.5 * DEPTH), 0.0, 1.0);
  if (clumping > 0.0) {
    vec3 grain = askew(texelFetch(places, at, 0).xyz) / clod;
    room *= exp(clumping * (1.3 * wobble(grain).x + 0.6 * wobble(grain.yxz * 1.9).x));
  }
  return vec4(room, room, 0.0, 0.0);
}
