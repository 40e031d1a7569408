// Rounds values to few binary digits, which a half float holds exactly and a file packs well.

// To a multiple of the greatest power of two that is no more than `most`.
float round_within(float value, float most) {
  float power = uintBitsToFloat(floatBitsToUint(max(most, 1e-20)) & 0x7F800000u);
  return floor(value / power + 0.5) * power;
}

// To three binary digits, so that a half float's low byte is 0, and to no finer steps than `finest`.
float round_to_byte(float value, float finest) {
  return round_within(value, max(0.25 * abs(value), finest));
}
