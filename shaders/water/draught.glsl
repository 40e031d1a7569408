// Adds the bodies' draught in one pose to the sources of the next three steps, each with its own weight.
// Water displaced at a depth z is felt at the surface as exp(-kz), so it is measured for three values of k.
//@ depth bottoms
//@ depth tops
//@ const vec4 weights  // for each step
//@ const vec4 rates    // the values of k
//@ const vec4 heights  // for `bottoms`, then `tops`: the height at depth 0, and the rise to depth 1
//@ const ivec2 origin  // the node at the lower corner of the capture's first pixel
//@ image RGBA32F second
//@ image RGBA32F third
//@ loads pass_target
//@ loads second
//@ loads third
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  ivec2 pixel = 2 * (at - origin) - 1;  // Pixels are half as wide as cells.
  vec4 from_below = FETCH_FOUR(bottoms, pixel);
  vec4 from_above = FETCH_FOUR(tops, pixel);
  vec4 bottom = min(heights.x + from_below * heights.y, 0.0);
  vec4 top = clamp(heights.z + from_above * heights.w, bottom, vec4(0.0));
  vec4 shares = 0.25 * (1.0 - step(1.0, max(from_below, from_above)));
  vec4 draught = vec4(0.0);
  for (int i = 0; i < 3; i++) {
    draught[i + 1] = dot(shares, exp(rates[i] * top) - exp(rates[i] * bottom)) / rates[i];
  }
  imageStore(second, at, imageLoad(second, at) + weights.y * draught);
  imageStore(third, at, imageLoad(third, at) + weights.z * draught);
  return imageLoad(pass_target, at) + weights.x * draught;
}
