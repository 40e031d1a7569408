// Draws what slopes.glsl gives in other UVs: the slope along their tangent and their bitangent, and the height.
//@ field slopes
//@ const vec4 window  // the part of `slopes` to draw: left, bottom, right and top in texels
//@ in vec2 uv
//@ in vec2 spot_in    // on `slopes`, in texels
//@ in vec4 tangents_in    // the texels that a metre crosses, along the tangent and along the bitangent
//@ varying vec2 spot
//@ varying vec4 tangents
//@ out result

//@ stage vertex
void main() {
  spot = spot_in;
  tangents = tangents_in;
  gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}

//@ stage fragment
#include "lib/fetch.glsl"

void main() {
  vec2 across = dFdx(spot);
  vec2 up = dFdy(spot);
  if (any(lessThan(spot, window.xy)) || any(greaterThan(spot, window.zw))) {
    discard;
  }
  // A pixel that covers many texels takes their mean, or fine ripples would shimmer.
  ivec2 taps = ivec2(clamp(round(vec2(length(across), length(up))), 1.0, 16.0));
  vec3 total = vec3(0.0);
  for (int i = 0; i < taps.x * taps.y; i++) {
    vec2 share = (vec2(i % taps.x, i / taps.x) + 0.5) / vec2(taps) - 0.5;
    total += fetch_bilinear(slopes, clamp(spot + share.x * across + share.y * up, window.xy, window.zw) - 0.5).xyz;
  }
  total /= float(taps.x * taps.y);
  result = vec4(dot(total.xy, tangents.xy), dot(total.xy, tangents.zw), total.z, 1.0);
}
