// Draws the surface's triangles at their places on the map.
//@ in vec2 uv
//@ in vec3 point
//@ in vec3 facing
//@ varying vec3 here
//@ varying vec3 outward
//@ out place_out
//@ out normal_out

//@ stage vertex
void main() {
  here = point;
  outward = facing;
  gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}

//@ stage fragment
void main() {
  place_out = vec4(here, 1.0);
  normal_out = vec4(outward / max(length(outward), 1e-12), 1.0);
}
