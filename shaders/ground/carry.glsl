// Adds what each texel has spilt to its nearest free texel, by drawing a small triangle there.
//@ field spill
//@ in vec4 spot  // a texel, and a corner of its triangle
//@ varying float load
//@ out result

//@ stage vertex
#include "lib/fetch.glsl"

void main() {
  ivec2 at = ivec2(spot.xy);
  ivec2 size = textureSize(spill, 0);
  vec4 found = fetch(spill, at);
  load = found.z;
  bool goes = load > 0.0 && found.x < 1e5 && at.x < size.x && at.y < size.y;
  vec2 corner = (vec2(at) + found.xy + spot.zw) / vec2(size) * 2.0 - 1.0;
  gl_Position = vec4(goes ? corner : vec2(-2.0), 0.0, 1.0);
}

//@ stage fragment
void main() {
  result = vec4(load);
}
