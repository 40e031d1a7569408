// One round of slumping, on ground of any shape.
//@ field previous
//@ field lie
//@ field places
//@ field normals
//@ const vec3 lift  // where a metre of height moves a point
//@ fixed HAS_LIFT   // without it, columns follow the normals
//@ stage fragment
#include "ground/slump_flux.glsl"

vec3 stock_of(vec4 column, float rest) {
  return vec3(column.x, rest + column.x, headroom(column, rest));
}

float outflow(vec4 here, vec4 own_lie, vec3 place, ivec2 at, ivec2 way) {
  ivec2 to = at + way;
  vec4 there = fetch(previous, to);
  vec4 other_lie = fetch(lie, to);
  vec3 across = place - fetch(places, to).xyz;
  bool on_map = is_inside(previous, to);
  if (!on_map || dot(other_lie.xyz, own_lie.xyz) <= 0.0 || length(across) > limits.w * length(vec2(jump))) {
    return 0.0;
  }

  vec3 rise = lift;
  if (HAS_LIFT == 0) {
    // Columns fan out on a curved ground, so their tops are further apart than their feet.
    vec3 own_way = fetch(normals, at).xyz;
    vec3 other_way = fetch(normals, to).xyz;
    rise = normalize(own_way + other_way);
    across += (own_way - other_way) * 0.5 * (own_lie.w + here.x + other_lie.w + there.x);
  }
  vec3 up = normalize(own_lie.xyz + other_lie.xyz);
  return traded(stock_of(here, own_lie.w), stock_of(there, other_lie.w), across, rise, up);
}

vec4 texel_value(ivec2 at) {
  vec4 here = texelFetch(previous, at, 0);
  vec4 own_lie = texelFetch(lie, at, 0);
  vec3 place = texelFetch(places, at, 0).xyz;
  ivec2 turned = ivec2(-jump.y, jump.x);
  here.x -= outflow(here, own_lie, place, at, jump) + outflow(here, own_lie, place, at, -jump) +
            outflow(here, own_lie, place, at, turned) + outflow(here, own_lie, place, at, -turned);
  return here;
}
