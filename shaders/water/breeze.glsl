// A tile of wind waves: slopes, height, and either whitecaps or gusts.
//@ field waves
//@ field gusts
//@ const ivec2 shift  // of the gusts
//@ const vec4 sizes   // the texel; the least height that counts; the heights between which whitecaps come
//@ const vec2 shares  // of the whitecaps and of the gusts
//@ stage fragment

float wrapped(sampler2D map, ivec2 at) {
  return texelFetch(map, at & (textureSize(map, 0) - 1), 0).x;
}

float rise(ivec2 at, ivec2 way) {
  return 0.72 * (wrapped(waves, at + way) - wrapped(waves, at - way))
       - 0.11 * (wrapped(waves, at + 2 * way) - wrapped(waves, at - 2 * way));
}

vec4 texel_value(ivec2 at) {
  float height = wrapped(waves, at);
  vec2 slope = vec2(rise(at, ivec2(1, 0)), rise(at, ivec2(0, 1))) / sizes.x;
  float extra = shares.x * smoothstep(sizes.z, sizes.w, height) + shares.y * wrapped(gusts, at + shift);
  vec4 steps = vec4(1.0 / 1024.0, 1.0 / 1024.0, sizes.y, 1.0 / 128.0);
  return floor(vec4(slope, height, extra) / steps + 0.5) * steps;
}
