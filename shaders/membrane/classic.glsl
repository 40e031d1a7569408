// The classic recurrence. The channels are the height now and one step ago.
//@ field previous
//@ field live
//@ field gap
//@ const float contact_depth      // the gap is minus this where a body covers a whole texel
//@ const float strength  // what a body sets both channels to
//@ stage fragment
#include "lib/fetch.glsl"

#define STIFFNESS 0.2
#define ATTENUATION 0.999
#define STRIDE 3

vec4 texel_value(ivec2 at) {
  vec2 here = fetch(previous, at).xy;
  float around = fetch(previous, at + ivec2(STRIDE, 0)).x + fetch(previous, at - ivec2(STRIDE, 0)).x +
                 fetch(previous, at + ivec2(0, STRIDE)).x + fetch(previous, at - ivec2(0, STRIDE)).x;
  vec2 stepped = vec2((2.0 * here.x - here.y + STIFFNESS * (around - 4.0 * here.x)) * ATTENUATION, here.x);
  bool touched = strength != 0.0 && fetch(gap, at).x < -0.4 * contact_depth;
  return vec4((touched ? vec2(strength) : stepped) * fetch(live, at).x, 0.0, 0.0);
}
