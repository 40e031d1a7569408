// Fills the map `shore`, which `Water` describes.
//@ field bed
//@ field crests
//@ field shelter
//@ field sheet
//@ const float liquid  // the share of the water that is not ice
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  vec2 uv = (vec2(at) + 0.5) / vec2(textureSize(bed, 0));
  float depth = texelFetch(bed, at, 0).x;
  float reach = fetch_bilinear(crests, uv * vec2(textureSize(crests, 0)) - 0.5).y;
  float exposure = fetch(shelter, ivec2(uv * vec2(textureSize(shelter, 0)))).x;
  return vec4(depth, exposure * liquid, floor(reach * 2048.0) / 2048.0, texelFetch(sheet, at, 0).x);
}
