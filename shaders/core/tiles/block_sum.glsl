// The sum of each channel in a block. It follows a file that defines `vec4 value_at(ivec2 at)`.
//@ fixed SIDE
//@ stage fragment

vec4 texel_value(ivec2 at) {
  vec4 total = vec4(0.0);
  for (int i = 0; i < SIDE * SIDE; i++) {
    total += value_at(at * SIDE + ivec2(i % SIDE, i / SIDE));
  }
  return total;
}
