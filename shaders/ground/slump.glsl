// One round of slumping, on ground of any shape.
//@ field previous
//@ field up_vector
//@ field places
//@ field normals
//@ const vec3 lift  // where a metre of height moves a point
//@ fixed HAS_LIFT   // without it, columns follow the normals
//@ stage fragment
#include "ground/slump_flux.glsl"

vec3 pack_column(vec4 column, float rest_depth) {
  return vec3(column.x, rest_depth + column.x, headroom(column, rest_depth));
}

float outflow(vec4 here, vec4 own_up, vec3 place, ivec2 at, ivec2 direction) {
  ivec2 to = beside(at, direction);
  vec4 there = fetch(previous, to);
  vec4 other_up = fetch(up_vector, to);
  vec3 across = place - fetch(places, to).xyz;
  bool on_map = is_inside(previous, to);
  if (!on_map || dot(other_up.xyz, own_up.xyz) <= 0.0 || length(across) > limits.w * length(vec2(jump))) {
    return 0.0;
  }

  vec3 rise = lift;
  if (HAS_LIFT == 0) {
    // Columns fan out on a curved ground, so their tops are further apart than their bases.
    vec3 own_normal = fetch(normals, at).xyz;
    vec3 other_normal = fetch(normals, to).xyz;
    rise = normalize(own_normal + other_normal);
    across += (own_normal - other_normal) * 0.5 * (own_up.w + here.x + other_up.w + there.x);
  }
  vec3 up = normalize(own_up.xyz + other_up.xyz);
  return slump_flux(pack_column(here, own_up.w), pack_column(there, other_up.w), across, rise, up);
}

vec4 texel_value(ivec2 at) {
  vec4 here = texelFetch(previous, at, 0);
  vec4 own_up = texelFetch(up_vector, at, 0);
  vec3 place = texelFetch(places, at, 0).xyz;
  ivec2 turned = ivec2(-jump.y, jump.x);
  here.x -= outflow(here, own_up, place, at, jump) + outflow(here, own_up, place, at, -jump) +
            outflow(here, own_up, place, at, turned) + outflow(here, own_up, place, at, -turned);
  return here;
}
