// The slope of waves on a map that wraps.
//@ field waves
//@ const float texel
//@ stage fragment

float wrapped_height(ivec2 at) {
  ivec2 size = textureSize(waves, 0);
  return texelFetch(waves, (at + size) % size, 0).x;
}

vec4 texel_value(ivec2 at) {
  vec2 rise = vec2(
    wrapped_height(at + ivec2(1, 0)) - wrapped_height(at - ivec2(1, 0)),
    wrapped_height(at + ivec2(0, 1)) - wrapped_height(at - ivec2(0, 1))
  );
  // Rounding halves the size of the files.
  return vec4(floor(rise / (2.0 * texel) * 512.0 + 0.5) / 512.0, 0.0, 1.0);
}
