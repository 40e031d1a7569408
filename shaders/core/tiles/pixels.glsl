// A map as the pixels of an image.
//@ field map
//@ fixed BY       // texels along a pixel's side. The image still covers the whole map if that leaves some over
//@ fixed IS_GREY  // whether to repeat the first channel
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  ivec2 size = textureSize(map, 0);
  vec2 middle = (vec2(at) + 0.5) * vec2(size) / vec2(size / BY) - 0.5;
  vec4 value = BY == 1 ? texelFetch(map, at, 0) : fetch_bilinear(map, middle);
  return IS_GREY == 1 ? value.xxxx : value;
}
