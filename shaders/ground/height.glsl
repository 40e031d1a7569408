// The layer's thickness. Walls crumble sideways, which leaves level floors and untouched ground exact.
//@ field previous  // the softened dent
//@ field places
//@ const float depth
//@ const float crumble
//@ const float texel
//@ stage fragment
#include "lib/fetch.glsl"
#include "lib/noise.glsl"

vec4 texel_value(ivec2 at) {
  float dent = fetch(previous, at).x;
  int reach = int(ceil(crumble / texel));
  vec4 around = vec4(fetch(previous, at + ivec2(reach, 0)).x, fetch(previous, at - ivec2(reach, 0)).x,
                     fetch(previous, at + ivec2(0, reach)).x, fetch(previous, at - ivec2(0, reach)).x);
  if (crumble > 0.0 && dent + dot(around, vec4(1.0)) > 0.0) {
    // Askew, so that the noise's lattice does not line up with the map.
    vec3 place = fetch(places, at).xyz;
    vec3 grain = vec3(0.8 * place.x + 0.6 * place.y, 0.6 * place.x - 0.8 * place.y, place.z) / crumble;
    vec2 stray = 0.6 * wobble(grain / 6.0) + 0.4 * wobble(grain.yxz / 2.3);
    vec2 from = vec2(at) + stray * crumble / texel;
    if (fetch(places, ivec2(from + 0.5)).w > 0.75) {
      dent = fetch_between(previous, from).x;
    }
  }
  return vec4(max(depth - dent, 0.0));
}
