// Cuts values to what a half float holds, so that texels that are alike differ by exactly 0.

float cut_short(float value) {
  return abs(value) < 6.2e-5 ? 0.0 : uintBitsToFloat(floatBitsToUint(value) & 0xFFFFE000u);
}

vec4 half_texel(sampler2D values, ivec2 at) {
  vec4 value = texelFetch(values, at, 0);
  return vec4(cut_short(value.x), cut_short(value.y), cut_short(value.z), cut_short(value.w));
}
