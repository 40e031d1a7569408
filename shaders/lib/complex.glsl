// Complex numbers, as (real, imaginary).
//
// A driver's sin and cos may be out by one part in 2,048. That is too much for a factor that a wave
// is multiplied by in every step, so nothing here calls them.

#define TAU 6.283185307179586

vec2 complex_mul(vec2 a, vec2 b) {
  return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// The cosine and sine of an angle, by Taylor's series from the nearest quarter turn.
vec2 cos_sin(float angle) {
  float quarters = floor(angle * (4.0 / TAU) + 0.5);
  float x = clamp(angle - quarters * (TAU / 4.0), -0.8, 0.8);
  float s = x * x;
  float cosine = 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s * (1.0 / 40320.0 - s / 3628800.0))));
  float sine = x + x * s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s / 362880.0)));
  float rest = fract(quarters * 0.25);
  vec2 turned = fract(quarters * 0.5) > 0.25 ? vec2(-sine, cosine) : vec2(cosine, sine);
  return rest > 0.375 ? -turned : turned;
}
