// Reads what total.glsl wrote.
#include "lib/fetch.glsl"

// A node beside the water takes its neighbours' height, so that the surface meets a wall level.
float extended(sampler2D map, ivec2 at) {
  vec2 here = fetch(map, at).xy;
  vec2 around = vec2(0.0);
  for (int i = 0; i < 4; i++) {
    vec2 corner = vec2(at + ivec2(i % 2, i / 2)) / vec2(textureSize(map, 0));
    around += vec2(dot(textureGather(map, corner, 0), vec4(1.0)), dot(textureGather(map, corner, 1), vec4(1.0)));
  }
  return here.y > 0.0 ? here.x : around.x / max(around.y, 1.0);
}

// Rounding makes calm water all zeros, which costs nothing on disk.
vec4 rounded(vec4 values, vec4 steps) {
  return floor(values / steps + 0.5) * steps;
}
