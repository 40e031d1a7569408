// Blurs the floor's exposure along one axis, but not across a step. So none of it reaches indoors.
//@ field previous
//@ field surfaces
//@ const vec2 stride   // in texels
//@ const float rise    // that one stride may climb
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  float height = fetch(surfaces, at).y;
  vec4 total = vec4(0.0);
  for (int tap = -4; tap <= 4; tap++) {
    ivec2 there = at + ivec2(round(stride * float(tap)));
    bool is_joined = abs(fetch(surfaces, there).y - height) <= 0.03 + rise * float(abs(tap));
    vec4 value = fetch(previous, there);
    total += is_joined ? float(5 - abs(tap)) * (1.0 + value.w) * vec4(value.xyz, 1.0) : vec4(0.0);
  }
  return total.w > 0.0 ? vec4(total.xyz / total.w, 0.0) : vec4(0.0, 0.0, 0.0, -1.0);
}
