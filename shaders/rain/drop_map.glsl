// Turns the summed drops into spherical caps: slope in object space, and thickness in millimetres.
//@ field places
//@ const vec3 object_x  // rows that take a direction to object space
//@ const vec3 object_y
//@ const vec3 object_z
//@ const float contact_angle
//@ const int first_patch  // the column from which the slope is in the map's own axes, and blue is a rank
//@ stage fragment
#include "lib/fetch.glsl"
#include "rain/metaballs.glsl"

vec3 tangent_of(sampler2D map, ivec2 at, ivec2 axis) {
  return fetch(map, at + axis).xyz - fetch(map, at - axis).xyz;
}

// Carries a direction along the surface at rest over to the surface as it is posed now.
vec3 posed(vec3 direction, ivec2 at) {
  vec3 u = tangent_of(rest, at, ivec2(1, 0));
  vec3 v = tangent_of(rest, at, ivec2(0, 1));
  vec3 up = cross(u, v);
  up /= max(length(up), 1e-30);
  return dot(direction, cross(v, up)) * tangent_of(places, at, ivec2(1, 0)) +
         dot(direction, cross(up, u)) * tangent_of(places, at, ivec2(0, 1));
}

vec4 texel_value(ivec2 at) {
  vec4 offset;
  vec4 total = sum_metaballs(at, offset);
  if (total.x < 0.002 || offset.w < 1e-20) {
    return vec4(0.0);
  }
  offset.xyz /= offset.w;
  float radius = total.y / offset.w;
  float dryness = total.z / offset.w;
  float radial_squared = max(1.0 - log(total.x) / FALLOFF, 0.0);  // the square of the distance from the centre, in radii

  float sine = sin(contact_angle);
  float cosine = cos(contact_angle);
  float upright = sqrt(1.0 - min(radial_squared, 1.0) * sine * sine);
  float beyond = max(sqrt(radial_squared) - 1.0, 0.0);
  float cap = (upright - cosine) / sine - beyond * sine / cosine;
  float left = 1.0 - dryness * (2.2 - 1.2 * min(radial_squared, 1.0));  // runs out at the centre first
  float fade = 1.0 - smoothstep(0.4, 0.7, beyond);

  vec2 on_map = -vec2(dot(offset.xyz, tangent_of(rest, at, ivec2(1, 0))), dot(offset.xyz, tangent_of(rest, at, ivec2(0, 1))));
  vec3 uphill = posed(-offset.xyz, at);
  uphill = vec3(dot(object_x, uphill), dot(object_y, uphill), dot(object_z, uphill));
  uphill = at.x < first_patch ? uphill : vec3(on_map, 0.0);
  float slope = min(length(offset.xyz), 1.2) * sine / upright * max(left, 0.0);
  vec4 water = fade * vec4(slope * uphill / max(length(uphill), 1e-30), 1000.0 * radius * cap * left);
  water.z = at.x < first_patch ? water.z : total.w / offset.w;
  return water;
}
