// The water's height, without the margin.
//@ field waves
//@ field last_lap
//@ field shores
//@ const float fade  // how much is left of the waves from a loop's last lap
//@ stage fragment

vec4 texel_value(ivec2 at) {
  float height = texelFetch(waves, at, 0).x + fade * texelFetch(last_lap, at, 0).x;
  return vec4(texelFetch(shores, at, 0).x < 0.0 ? 0.0 : height);
}
