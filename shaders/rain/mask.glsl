// The share of the rain that a mask lets through.
//@ field corners  // over the chart: the place in the image, which repeats, and a weight
//@ field shades   // the image
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  vec3 own = texelFetch(corners, at, 0).xyz;
  float shade = fetch(shades, ivec2(fract(own.xy) * vec2(textureSize(shades, 0)))).x;
  return vec4(clamp(own.z * shade, 0.0, 1.0));
}
