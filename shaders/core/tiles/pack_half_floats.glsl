// Packs part of a map as half floats, two to a texel of four bytes, with the top row first.
// A row of a four-channel map takes two rows.
//@ field map
//@ const ivec3 part  // its left column, its top row and its width
//@ fixed CHANNELS    // the map's
//@ stage fragment
#include "lib/fetch.glsl"

// Rounds to the nearest half float, and gives the low byte and the high byte.
vec2 bytes_of(float value) {
  uint sign_bit = (floatBitsToUint(value) >> 16u) & 0x8000u;
  uint bits = floatBitsToUint(value) & 0x7FFFFFFFu;
  uint cut = uint(clamp(126 - int(bits >> 23u), 13, 25));
  uint digits = cut > 13u ? (bits & 0x7FFFFFu) | 0x800000u : bits - 0x38000000u;
  uint rounded = (digits + (1u << (cut - 1u)) - 1u + ((digits >> cut) & 1u)) >> cut;
  rounded = sign_bit | (bits > 0x7F800000u ? 0x7E00u : min(rounded, 0x7C00u));
  return vec2(float(rounded & 0xFFu), float(rounded >> 8u)) / 255.0;
}

vec4 texel_value(ivec2 at) {
  vec2 pair;
  if (CHANNELS == 1) {
    ivec2 from = ivec2(part.x + 2 * at.x, part.y - at.y);
    pair = vec2(fetch(map, from).x, fetch(map, from + ivec2(1, 0)).x);
  }
  else {
    int along = (at.y & 1) * part.z + at.x;
    vec4 whole = fetch(map, ivec2(part.x + (along >> 1), part.y - (at.y >> 1)));
    pair = (along & 1) == 0 ? whole.xy : whole.zw;
  }
  return vec4(bytes_of(pair.x), bytes_of(pair.y));
}
