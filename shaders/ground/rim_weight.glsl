// Each texel's weight when a rim is shared out. It is 0 under bodies and off the mesh.
//@ field occupancy  // cells: the share that bodies cover, blurred
//@ field layer
//@ field places
//@ const float full_occupancy  // what `occupancy` comes to in the middle of a wide body
//@ const float clumping
//@ const float clod_width  // in metres
//@ stage fragment
#include "ground/rim_cells.glsl"
#include "ground/column.glsl"
#include "lib/noise.glsl"

vec4 texel_value(ivec2 at) {
  vec4 column = texelFetch(layer, at, 0);
  vec4 place = texelFetch(places, at, 0);
  float rest_depth = untouched_depth(at);
  if (place.w < 0.75 || is_covered(column, rest_depth)) {
    return vec4(0.0);
  }
  // Little lies right against a body, which rounds the crest and keeps its height the same on any grid.
  float weight = 0.01 + smoothstep(0.5, 1.0, 1.0 - sample_cells(occupancy, at) / full_occupancy);
  weight *= clamp(headroom(column, rest_depth) / (0.5 * DEPTH), 0.0, 1.0);
  if (clumping > 0.0) {
    vec3 grain = off_grid(place.xyz) / clod_width;
    weight *= exp(clumping * (1.3 * value_noise(grain).x + 0.6 * value_noise(grain.yxz * 1.9).x));
  }
  return vec4(weight);
}
