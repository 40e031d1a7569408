// The heights that resample.glsl has drawn, as 16 bits each and two to a texel, with the top row first.
//@ field drawn
//@ const vec2 range  // the height of black, and the rise from there to white
//@ stage fragment
#include "lib/fetch.glsl"

// The low byte and the high byte.
vec2 bytes_at(int x, int y) {
  float height = fetch(drawn, ivec2(x, textureSize(drawn, 0).y - 1 - y)).z;
  int grey = int(clamp((height - range.x) / range.y, 0.0, 1.0) * 65535.0 + 0.5);
  return vec2(ivec2(grey & 255, grey >> 8)) / 255.0;
}

vec4 texel_value(ivec2 at) {
  return vec4(bytes_at(2 * at.x, at.y), bytes_at(2 * at.x + 1, at.y));
}
