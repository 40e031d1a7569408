// Turns the summed drops into spherical caps: slope in object space, and thickness in millimetres.
//@ field places
//@ const vec3 object_x  // rows that take a direction to object space
//@ const vec3 object_y
//@ const vec3 object_z
//@ const vec2 contact  // the cosine and sine of the contact angle
//@ const float texel
//@ const int first_patch  // the column from which the slope is in the map's own axes, and blue is a rank
//@ stage fragment
#include "lib/fetch.glsl"
#include "lib/rounding.glsl"
#include "rain/metaballs.glsl"

// Values are rounded to a share of what they change by from one texel to the next. That moves them by a small part
// of a texel, however large the drop is drawn, and leaves a third of the files' size.
#define ROUNDING 0.5
#define FRINGE 1.2  // diagonals of a texel beyond a drop, past which none is blended with one inside it
#define RANK_STEP 0.0625

// Large values change faster, so their steps may be as much as `coarsest`.
float rounded(float value, float finest, float coarsest) {
  return round_within(value, clamp(0.25 * abs(value), finest, coarsest));
}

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

  float sine = contact.y;
  float cosine = contact.x;
  float upright = sqrt(1.0 - min(radial_squared, 1.0) * sine * sine);
  float beyond = max(sqrt(radial_squared) - 1.0, 0.0);
  float cap = (upright - cosine) / sine - beyond * sine / cosine;
  float left = 1.0 - dryness * (2.2 - 1.2 * min(radial_squared, 1.0));  // runs out at the centre first
  float fade = 1.0 - smoothstep(0.4, 0.7, beyond);

  vec3 across = 0.5 * tangent_of(rest, at, ivec2(1, 0));
  vec3 along = 0.5 * tangent_of(rest, at, ivec2(0, 1));
  float diagonal = max(length(across + along), length(across - along));
  vec2 on_map = -vec2(dot(offset.xyz, across), dot(offset.xyz, along));
  vec3 uphill = posed(-offset.xyz, at);
  uphill = vec3(dot(object_x, uphill), dot(object_y, uphill), dot(object_z, uphill));
  uphill = at.x < first_patch ? uphill : vec3(on_map, 0.0);
  float slope = min(length(offset.xyz), 1.2) * sine / upright * max(left, 0.0);
  vec4 water = fade * vec4(slope * uphill / max(length(uphill), 1e-30), 1000.0 * radius * cap * left);
  water.z = at.x < first_patch ? water.z : total.w / offset.w;

  // A cap's slope rises by its sine over a radius. Its thickness is flat at the top, so it takes finer steps.
  float of_slope = min(ROUNDING * sine * texel / radius, 0.2);
  float of_thickness = 700.0 * of_slope * min(radius, 2.0 * texel);
  float most = beyond > 0.0 ? 4.0 : 2.0;
  water.xy = vec2(rounded(water.x, of_slope, most * of_slope), rounded(water.y, of_slope, most * of_slope));
  water.z = at.x < first_patch ? rounded(water.z, of_slope, most * of_slope) : round_within(water.z, RANK_STEP);
  water.w = rounded(water.w, of_thickness, most * of_thickness);
  return beyond * radius > FRINGE * diagonal ? vec4(0.0) : water;
}
