// Reads what total.glsl wrote.
#include "lib/fetch.glsl"

// A node beside the water takes its neighbours' height, so that the surface meets a wall level.
float extended(sampler2D map, ivec2 at) {
  vec2 here = fetch(map, at).xy;
  vec2 around = fetch(map, at + ivec2(1, 0)).xy + fetch(map, at - ivec2(1, 0)).xy
              + fetch(map, at + ivec2(0, 1)).xy + fetch(map, at - ivec2(0, 1)).xy;
  return here.y > 0.0 ? here.x : around.x / max(around.y, 1.0);
}

// Rounding makes calm water all zeros, which costs nothing on disk.
vec4 rounded(vec4 values, vec4 steps) {
  return floor(values / steps + 0.5) * steps;
}
