// Grows each island by a texel into its gutter.
//@ field previous
//@ const float extrapolate  // 1 continues the values in a straight line; 0 repeats them
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  vec4 here = fetch(previous, at);
  int count = here.w > 0.0 ? 0 : 9;  // Software drivers skip a loop, but not a branch.
  vec4 total = vec4(0.0);
  for (int i = 0; i < count; i++) {
    ivec2 direction = ivec2(i % 3, i / 3) - 1;
    vec4 next = fetch(previous, at + direction);
    if (next.w > 0.0) {
      vec4 beyond = fetch(previous, at + 2 * direction);
      // A lone texel gives no line to continue, so it counts only when nothing else does.
      total += beyond.w > 0.0 ? vec4(next.xyz + extrapolate * (next.xyz - beyond.xyz), 1.0)
                              : 1e-6 * vec4(next.xyz, 1.0);
    }
  }
  return total.w > 0.0 ? vec4(total.xyz / total.w, 0.5) : here;
}
