// How readily each texel takes a share of a rim.
//@ field crowd  // cells, with the bodies round about
//@ field layer
//@ field places
//@ const float inside  // what `crowd` comes to in the middle of a wide body
//@ const float clumping
//@ const float clod  // its width in metres
//@ stage fragment
#include "ground/rim_cells.glsl"
#include "ground/column.glsl"
#include "lib/noise.glsl"

vec4 texel_value(ivec2 at) {
  vec4 column = texelFetch(layer, at, 0);
  vec4 place = texelFetch(places, at, 0);
  float rest = untouched(at);
  if (place.w < 0.75 || is_covered(column, rest)) {
    return vec4(0.0);
  }
  // Little lies right against a body, which rounds the crest and keeps its height the same on any grid.
  float room = 0.01 + smoothstep(0.5, 1.0, 1.0 - from_cells(crowd, at) / inside);
  room *= clamp(headroom(column, rest) / (0.5 * DEPTH), 0.0, 1.0);
  if (clumping > 0.0) {
    vec3 grain = off_grid(place.xyz) / clod;
    room *= exp(clumping * (1.3 * value_noise(grain).x + 0.6 * value_noise(grain.yxz * 1.9).x));
  }
  return vec4(room);
}
