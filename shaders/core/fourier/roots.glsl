// The roots of unity inside a butterfly. Their arguments are constants, so the compiler picks the values.

// The cosine of so many 240ths of a turn, up to a quarter. Every radix divides 240.
float quarter_cosine(int at) {
  return at == 0 ? 1.0
       : at == 12 ? 0.95105651629515353
       : at == 15 ? 0.92387953251128674
       : at == 20 ? 0.86602540378443871
       : at == 24 ? 0.80901699437494745
       : at == 30 ? 0.70710678118654757
       : at == 36 ? 0.58778525229247314
       : at == 40 ? 0.50000000000000011
       : at == 45 ? 0.38268343236508984
       : at == 48 ? 0.30901699437494745
       : 0.0;
}

float whole_cosine(int at) {
  int folded = min(at, 240 - at);
  return (folded > 60 ? -1.0 : 1.0) * quarter_cosine(min(folded, 120 - folded));
}

// The complex number of length 1 at an angle of -part / radix turns.
vec2 root(int part, int radix) {
  int at = (part * (240 / radix)) % 240;
  return vec2(whole_cosine(at), whole_cosine((at + 60) % 240));
}
