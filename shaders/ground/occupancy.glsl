// For each cell: x is the share of it that bodies cover, y is the thickness that has landed on it, and z is 1
// if it is off the mesh.
//@ field layer
//@ field places
//@ field landed
//@ const float ceiling  // what stands higher counts as landed
//@ fixed CELL           // its side in texels
//@ stage fragment
#include "ground/column.glsl"

vec4 texel_value(ivec2 at) {
  float covered = 0.0;
  vec3 on_mesh = vec3(0.0);  // texels, those of them that are free, and what stands too high on those
  for (int i = 0; i < CELL * CELL; i++) {
    ivec2 tap = at * CELL + ivec2(i % CELL, i / CELL);
    vec4 column = fetch(layer, tap);
    float is_free = float(!is_covered(column, untouched_depth(tap)));
    covered += 1.0 - is_free;
    on_mesh += step(0.75, fetch(places, tap).w) * vec3(1.0, is_free, is_free * max(column.x - ceiling, 0.0));
  }
  float load = on_mesh.y > 0.0 ? texelFetch(landed, at, 0).x + on_mesh.z : 0.0;
  return vec4(covered / float(CELL * CELL), load, float(on_mesh.x == 0.0), 0.0);
}
