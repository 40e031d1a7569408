// Draws the scenery from below, and keeps only what is outdoors. So the nearest is the floor of each column.
//@ varying vec3 position
#include "weather/placed.glsl"

void main() {
  position = placed();
  gl_Position = to_clip * vec4(position, 1.0);
}

#include "weather/ways.glsl"

void main() {
  vec3 normal = cross(dFdx(position), dFdy(position));
  if (!is_outdoors(position, lift_for(length(normal.xy) / max(abs(normal.z), 1e-20)))) {
    discard;
  }
}
