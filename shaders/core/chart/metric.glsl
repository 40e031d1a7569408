// How a texel is stretched on the mesh: its conductance along x, along y and across; and its area.
//@ field places
//@ const float texel
//@ stage fragment
#include "lib/fetch.glsl"

vec3 tangent(ivec2 at, ivec2 direction) {
  vec4 here = fetch(places, at);
  vec3 ahead = (fetch(places, at + direction).xyz - here.xyz) / texel;
  vec3 behind = (here.xyz - fetch(places, at - direction).xyz) / texel;
  // A neighbour may be empty, off the map or another island's.
  float a = fetch(places, at + direction).w * step(1e-3, length(ahead)) * step(length(ahead), 20.0);
  float b = fetch(places, at - direction).w * step(1e-3, length(behind)) * step(length(behind), 20.0);
  return a + b > 0.0 ? (a * ahead + b * behind) / (a + b) : vec3(0.0);
}

vec4 texel_value(ivec2 at) {
  vec3 u = tangent(at, ivec2(1, 0));
  vec3 v = tangent(at, ivec2(0, 1));
  float area = length(cross(u, v));
  if (fetch(places, at).w == 0.0 || area < 0.05) {
    return vec4(1.0, 1.0, 0.0, 1.0);
  }
  return vec4(vec3(dot(v, v), dot(u, u), -dot(u, v)) / area, area);
}
