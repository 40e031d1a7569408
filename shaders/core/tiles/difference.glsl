// A map less its base. Both are cut to what a half float holds, so that texels that are alike give exactly 0.
//@ field map
//@ field base
//@ fixed HAS_BASE
//@ stage fragment

float cut_short(float value) {
  return abs(value) < 6.2e-5 ? 0.0 : uintBitsToFloat(floatBitsToUint(value) & 0xFFFFE000u);
}

vec4 texel_value(ivec2 at) {
  vec4 value = texelFetch(map, at, 0);
  value = vec4(cut_short(value.x), cut_short(value.y), cut_short(value.z), cut_short(value.w));
  return HAS_BASE == 1 ? value - texelFetch(base, at, 0) : value;
}
