// Noise from integer arithmetic, so that every driver gives the same values.

// Two numbers from -1 to 1 for a lattice point.
vec2 hash_cell(ivec3 cell) {
  uint bits = uint(cell.x) * 0x9E3779B1u + uint(cell.y) * 0x85EBCA77u + uint(cell.z) * 0xC2B2AE3Du;
  bits = (bits ^ (bits >> 15u)) * 0x2C1B3C6Du;
  bits = (bits ^ (bits >> 13u)) * 0x297A2D39u;
  bits = bits ^ (bits >> 16u);
  return vec2(float(bits & 0xFFFFu), float(bits >> 16u)) / 32767.5 - 1.0;
}

// Two smooth, unrelated values from -1 to 1, with features one unit wide.
vec2 value_noise(vec3 point) {
  ivec3 cell = ivec3(floor(point));
  vec3 share = smoothstep(0.0, 1.0, point - floor(point));
  vec2 total = vec2(0.0);
  for (int i = 0; i < 8; i++) {
    ivec3 direction = ivec3(i % 2, (i / 2) % 2, i / 4);
    vec3 weight = mix(1.0 - share, share, vec3(direction));
    total += weight.x * weight.y * weight.z * hash_cell(cell + direction);
  }
  return total;
}

// Turns a place, so that the noise's lattice does not line up with a map.
vec3 off_grid(vec3 place) {
  return vec3(0.8 * place.x + 0.6 * place.y, 0.6 * place.x - 0.8 * place.y, place.z);
}
