// Adds round spots: dents, each with a rim that holds its volume, or patches of foam.
//@ in vec2 corner
//@ in vec3 spot_in  // the corner's offset from the centre in radii, and the amount
//@ varying vec3 spot
//@ const vec4 channels
//@ const float rim
//@ out result

//@ stage vertex
void main() {
  spot = spot_in;
  gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}

//@ stage fragment
void main() {
  float squared = dot(spot.xy, spot.xy);
  result = channels * spot.z * (1.0 - rim * squared) * max(exp(-squared) - 0.002 * (1.0 - rim), 0.0);
}
