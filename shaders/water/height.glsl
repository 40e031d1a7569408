// The water's height, without the margin.
//@ field waves
//@ field echo
//@ field shores
//@ const float fade  // how much of the echo is left
//@ stage fragment

vec4 texel_value(ivec2 at) {
  float height = texelFetch(waves, at, 0).x + fade * texelFetch(echo, at, 0).x;
  return vec4(texelFetch(shores, at, 0).x < 0.0 ? 0.0 : height);
}
