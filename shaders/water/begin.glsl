// What a step starts from: the waves, less their losses; the new dents; and the push of bodies.
//@ field waves
//@ field sources
//@ const vec4 shares  // of the dents, and of each of the three measures of draught
//@ const float seconds
//@ const float decay  // a second
//@ stage fragment
#include "water/cells.glsl"

vec4 texel_value(ivec2 at) {
  vec4 added = fetch(sources, at - level.xy) * shares;
  float loss = decay + texelFetch(cells, at, 0).y;
  vec4 start = vec4(texelFetch(waves, at, 0).xy, added.x, added.y + added.z + added.w) * exp(-loss * seconds);
  return start * min(dot(open_round(at - level.xy), vec4(1.0)), 1.0);
}
