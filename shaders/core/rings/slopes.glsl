// The slope of waves on a map that wraps.
//@ field waves
//@ const float texel
//@ stage fragment
#include "lib/rounding.glsl"

#define FINEST (1.0 / 512.0)  // Rounding makes the files small. A coarser step would lose faint rings.

float wrapped_height(ivec2 at) {
  ivec2 size = textureSize(waves, 0);
  return texelFetch(waves, (at + size) % size, 0).x;
}

vec4 texel_value(ivec2 at) {
  vec2 rise = vec2(
    wrapped_height(at + ivec2(1, 0)) - wrapped_height(at - ivec2(1, 0)),
    wrapped_height(at + ivec2(0, 1)) - wrapped_height(at - ivec2(0, 1))
  );
  vec2 slope = rise / (2.0 * texel);
  return vec4(round_to_byte(slope.x, FINEST), round_to_byte(slope.y, FINEST), 0.0, 1.0);
}
