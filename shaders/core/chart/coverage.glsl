// 1 on the mesh, and 0 elsewhere. Each byte holds one texel, so four lie in a row.
//@ field places
//@ stage fragment
#include "lib/fetch.glsl"

float on_mesh(ivec2 at, int along) {
  return step(0.75, fetch(places, ivec2(4 * at.x + along, at.y)).w);
}

vec4 texel_value(ivec2 at) {
  return vec4(on_mesh(at, 0), on_mesh(at, 1), on_mesh(at, 2), on_mesh(at, 3));
}
