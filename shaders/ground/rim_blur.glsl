// One direction of the blur that makes a rim. It blurs the x channel, and stops where the mesh ends.
//@ field previous
//@ const ivec2 direction
//@ const float width  // in cells
//@ const float divides  // 1 to give y over the result: what has landed, over the weights round it
//@ stage fragment
#include "lib/fetch.glsl"
#include "lib/pages.glsl"

vec4 texel_value(ivec2 at) {
  vec4 here = texelFetch(previous, at, 0);
  ivec2 size = textureSize(previous, 0);
  int along = direction.x * at.x + direction.y * at.y;
  int last = direction.x * size.x + direction.y * size.y - 1;
  vec2 is_open = vec2(1.0 - here.z);
  for (int i = 1; float(i) < width; i++) {
    vec4 ahead = fetch(previous, beside(at, i * direction));
    vec4 behind = fetch(previous, beside(at, -i * direction));
    is_open *= vec2(float(PAGE > 0 || along + i <= last) * (1.0 - ahead.z), float(PAGE > 0 || along >= i) * (1.0 - behind.z));
    float weight = 1.0 - float(i * i) / (width * width);
    here.x += weight * weight * dot(is_open, vec2(ahead.x, behind.x));
  }
  if (divides > 0.5) {
    here.x = here.x > 1e-12 ? here.y / here.x : 0.0;
  }
  return here;
}
