// Remembers where waves have broken, in x, and how high they have lately reached, in y.
//@ field previous
//@ field height
//@ field bed          // its depth
//@ const vec4 fading  // the share of the foam that is left; metres that have dried; the texel; the wind's surf
//@ const vec2 drift   // of the foam, in its own texels
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  vec2 uv = (vec2(at) + 0.5) / vec2(textureSize(previous, 0));
  vec4 four = FETCH_FOUR(height, ivec2(floor(uv * vec2(textureSize(height, 0)) - 0.5)));
  float level = dot(four, vec4(0.25));
  float slope = length(vec2(four.y + four.w - four.x - four.z, four.z + four.w - four.x - four.y)) / (2.0 * fading.z);
  float depth = fetch_bilinear(bed, uv * vec2(textureSize(bed, 0)) - 0.5).x;
  float steep = smoothstep(0.4, 0.9, slope) * smoothstep(0.02, 0.06, level);
  // A wave breaks where its height from trough to crest is 0.78 of the depth.
  float crest = max(level, fading.w);
  float surf = smoothstep(0.39, 1.0, crest / max(abs(depth), 0.004)) * smoothstep(0.002, 0.02, crest);
  float foam = fetch_bilinear(previous, vec2(at) - drift).x * fading.x;
  float reach = max(texelFetch(previous, at, 0).y - fading.y, crest);
  // Waves end just above the waterline, but water runs on up the bank.
  float beside = max(max(fetch(previous, at + ivec2(1, 0)).y, fetch(previous, at - ivec2(1, 0)).y),
                     max(fetch(previous, at + ivec2(0, 1)).y, fetch(previous, at - ivec2(0, 1)).y));
  reach = max(reach, (beside - fading.y) * 0.97 * step(depth, 0.0));
  return vec4(max(foam, max(0.55 * steep, 0.6 * surf)), reach, 0.0, 0.0);
}
