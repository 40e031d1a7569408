// Marks each tile by the greatest value in it. It follows a file that defines `float value_at(ivec2 at)`.
// A mark is the stamp, and 1 more for each limit that is passed. Stamps rise, so old marks need no clearing.
//@ const vec3 limits  // two of them, and then the stamp
//@ fixed SIDE
//@ stage fragment

vec4 texel_value(ivec2 at) {
  float most = 0.0;
  for (int y = 0; y < SIDE; y++) {
    for (int x = 0; x < SIDE; x++) {
      most = max(most, value_at(at * SIDE + ivec2(x, y)));
    }
  }
  return vec4(limits.z + float(most > limits.x) + float(most > limits.y));
}
