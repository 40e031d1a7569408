// One round of slumping on what slump_pack.glsl gives. It reads a third as much as slump.glsl.
//@ field previous
//@ const vec2 texel_sides   // a texel's sides in metres, along the map's x and y
//@ const vec3 lift    // Both of these are in the map's axes, with z along that of slump_pack.glsl.
//@ const vec3 upward
//@ stage fragment
#include "ground/slump_flux.glsl"

float outflow(vec4 here, ivec2 at, ivec2 direction) {
  ivec2 to = beside(at, direction);
  vec4 there = fetch(previous, to);
  vec3 across = vec3(-texel_sides * vec2(direction), here.w - there.w);
  return float(is_inside(previous, to)) * slump_flux(here.xyz, there.xyz, across, lift, upward);
}

vec4 texel_value(ivec2 at) {
  vec4 here = texelFetch(previous, at, 0);
  ivec2 turned = ivec2(-jump.y, jump.x);
  float lost = outflow(here, at, jump) + outflow(here, at, -jump) +
               outflow(here, at, turned) + outflow(here, at, -turned);
  return here + vec4(-lost, -lost, lost, 0.0);
}
