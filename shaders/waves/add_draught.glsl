// Adds the bodies' draught in one pose to the pushes of the next three steps, each with its own weight. x is
// the share of the upper layer that the bodies fill, and y is that of the lower.
//@ field gap
//@ const vec4 weights  // for each push
//@ const vec2 layers   // the depths of their floors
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
void main() {
  float draught = -texelFetch(gap, ivec2(gl_FragCoord.xy), 0).x;
  vec4 filled = clamp(vec4(draught / layers.x, (draught - layers.x) / (layers.y - layers.x), 0.0, 0.0), 0.0, 1.0);
  first = weights.x * filled;
  second = weights.y * filled;
  third = weights.z * filled;
}
