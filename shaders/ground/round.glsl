// One direction of the Gaussian blur that rounds off edges. It fills the gutters from the mesh.
//@ field previous
//@ field places
//@ const ivec2 way
//@ const float spread  // in texels
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  int reach = int(ceil(2.0 * spread));
  vec3 total = vec3(0.0, 0.0, 1e-20);
  for (int i = -reach; i <= reach; i++) {
    ivec2 tap = at + i * way;
    vec3 value = fetch(previous, tap).xyz;
    // The first direction, along x, leaves its total weight in z for the second.
    float trust = value.z;
    if (way.x == 1) {
      float cover = fetch(places, tap).w;
      trust = cover > 0.75 ? 1.0 : 1e-4 * cover;
    }
    total += exp(-0.5 * float(i * i) / (spread * spread)) * trust * vec3(value.xy, 1.0);
  }
  return vec4(total.xy / total.z, total.z, 0.0);
}
