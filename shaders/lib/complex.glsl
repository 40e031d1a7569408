// Complex numbers, as (real, imaginary).

#define TAU 6.283185307179586

vec2 times(vec2 a, vec2 b) {
  return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// The unit number at an angle of -part / whole turns.
vec2 root(int part, int whole) {
  float angle = -TAU * float(part) / float(whole);
  return vec2(cos(angle), sin(angle));
}
