// The inputs and the vertex stage that dent.glsl and disc.glsl share.
//@ field places
//@ in vec2 corner
//@ in vec4 centre_in  // place and radius
//@ in float amount_in
//@ varying vec4 centre
//@ varying float amount
//@ out result

//@ stage vertex
void main() {
  centre = centre_in;
  amount = amount_in;
  gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}

//@ stage fragment
#include "lib/fetch.glsl"

// The square of a texel's distance from the splash, in radii.
float distance_squared(ivec2 at) {
  vec4 place = fetch(places, at);
  vec3 offset = (place.xyz - centre.xyz) / centre.w;
  return place.w > 0.25 ? dot(offset, offset) : 100.0;
}
