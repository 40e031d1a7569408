// The two surfaces of a column: its top is layer 0, and its floor layer 1.
//@ field surfaces
//@ const vec3 window  // its lower left corner, and its texel
#include "lib/fetch.glsl"
#include "weather/ways.glsl"

vec3 place_on(ivec2 at, int layer) {
  return vec3(window.xy + (vec2(at) + 0.5) * window.z, fetch(surfaces, at)[layer]);
}

// The lesser of the rises on either side, so that a step does not count as a slope.
float rise_at(ivec2 at, ivec2 along, int layer) {
  float here = fetch(surfaces, at)[layer];
  return min(abs(fetch(surfaces, at + along)[layer] - here), abs(fetch(surfaces, at - along)[layer] - here));
}

float lift_on(ivec2 at, int layer) {
  return lift_for(length(vec2(rise_at(at, ivec2(1, 0), layer), rise_at(at, ivec2(0, 1), layer))) / window.z);
}
