// Each column trades material with four others, wherever the line between their tops is too steep.
// Both of a pair work out the same amount, so volume is kept.
//@ field previous
//@ field lie
//@ field places
//@ field normals
//@ const vec4 lift    // where a metre of height moves a point; w is 0 to follow the normals
//@ const vec4 limits  // the slope that holds, the step that holds, and a texel's usual and greatest span
//@ const vec2 rates   // the shares of the excess that move: on any slope, and off a tall heap
//@ const ivec2 jump
//@ stage fragment
#include "ground/column.glsl"

float outflow(vec4 here, vec4 own_lie, vec3 place, ivec2 at, ivec2 way) {
  ivec2 to = at + way;
  vec4 there = fetch(previous, to);
  vec4 other_lie = fetch(lie, to);
  vec3 across = place - fetch(places, to).xyz;
  float apart = length(vec2(way));
  bool on_map = is_inside(previous, to);
  if (!on_map || dot(other_lie.xyz, own_lie.xyz) <= 0.0 || length(across) > limits.w * apart) {
    return 0.0;
  }

  float higher = here.x - there.x;
  vec3 rise = lift.xyz;
  if (lift.w == 0.0) {
    // Columns fan out on a curved ground, so their tops are further apart than their feet.
    vec3 own_way = fetch(normals, at).xyz;
    vec3 other_way = fetch(normals, to).xyz;
    rise = normalize(own_way + other_way);
    across += (own_way - other_way) * 0.5 * (own_lie.w + here.x + other_lie.w + there.x);
  }
  vec3 up = normalize(own_lie.xyz + other_lie.xyz);
  vec3 line = sign(higher) * (across + rise * higher);
  float drop = dot(line, up);
  float excess = drop - limits.x * length(line - up * drop) - limits.y;
  // What slides goes a little further than it must, so that it comes to rest and does not creep for ever.
  excess += excess > 0.0 ? 0.04 * length(across) : 0.0;
  float toppling = min(abs(higher) - limits.z * apart, 2.0 * (max(here.x, there.x) - DEPTH));
  float moved = max(rates.x * clamp(excess, 0.0, abs(higher)), rates.y * toppling);

  float stock = higher > 0.0 ? own_lie.w + here.x : other_lie.w + there.x;
  float room = higher > 0.0 ? headroom(there, other_lie.w) : headroom(here, own_lie.w);
  return sign(higher) * max(min(moved, 0.25 * min(stock, room)), 0.0);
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
