// Draws one triangle over the chart for each drop, round a stretch of its path.
//@ in vec2 numbers
//@ const int first_number
//@ varying vec3 offsets  // along the stretch and across it, and its length; all in radii
//@ stage vertex
#include "rain/read_drops.glsl"
#include "rain/glass.glsl"

int drawn_drop() {
  return first_number + int(numbers.x);
}

// With a radius of 0 nothing is drawn.
void draw_capsule(Drop drop, vec3 back, float radius, float depth) {
  vec3 normal = normal_of(drop.triangle);
  vec3 along = unit(cross(normal, length(back) > 1e-7 ? cross(back, normal) : vec3(0.48, 0.6, 0.64)));
  float span = length(back) / max(radius, 1e-9);
  vec2 corner = vec2(numbers.y == 1.0 ? 2.0 * span + 3.0 : -1.0, numbers.y == 2.0 ? 3.0 : -1.0);
  vec3 place = drop.place + (along * corner.x + cross(normal, along) * corner.y) * radius;
  offsets = vec3(corner, span);
  gl_Position = radius > 0.0 ? vec4(2.0 * uv_of(drop.triangle, place) - 1.0, 2.0 * depth - 1.0, 1.0) : vec4(2.0, 2.0, 0.0, 1.0);
}

//@ stage fragment

// In radii.
float distance_from_path() {
  return length(vec2(offsets.x - clamp(offsets.x, 0.0, offsets.z), offsets.y));
}
