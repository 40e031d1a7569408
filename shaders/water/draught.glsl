// Adds the bodies' draught in one pose to the sources of the next three steps, each with its own weight.
// Water displaced at a depth z is felt at the surface as exp(-kz), so it is measured for three values of k.
//@ depth bottoms
//@ depth tops
//@ const vec4 weights  // for each step
//@ const vec4 rates    // the values of k
//@ const vec4 heights  // for `bottoms`, then `tops`: the height at depth 0, and the rise to depth 1
//@ const ivec2 origin  // the node at the lower corner of the capture's first pixel
//@ const vec2 scale    // takes a corner to the targets, from 0 to 2
//@ in vec2 corner
//@ out first
//@ out second
//@ out third

//@ stage vertex
void main() {
  gl_Position = vec4(corner * scale - 1.0, 0.0, 1.0);
}

//@ stage fragment
#include "lib/fetch.glsl"

void main() {
  ivec2 pixel = 2 * (ivec2(gl_FragCoord.xy) - origin) - 1;  // Pixels are half as wide as cells.
  vec4 from_below = FETCH_FOUR(bottoms, pixel);
  vec4 from_above = FETCH_FOUR(tops, pixel);
  vec4 bottom = min(heights.x + from_below * heights.y, 0.0);
  vec4 top = clamp(heights.z + from_above * heights.w, bottom, vec4(0.0));
  vec4 shares = 0.25 * (1.0 - step(1.0, max(from_below, from_above)));
  vec4 draught = vec4(0.0);
  for (int i = 0; i < 3; i++) {
    draught[i + 1] = dot(shares, exp(rates[i] * top) - exp(rates[i] * bottom)) / rates[i];
  }
  first = weights.x * draught;
  second = weights.y * draught;
  third = weights.z * draught;
}
