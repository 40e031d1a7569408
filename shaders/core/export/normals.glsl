// The slopes that resample.glsl has drawn, as the colours of a normal map, with the top row first.
//@ field drawn
//@ const float green  // 1 if green points up, and -1 if down
//@ stage fragment

vec4 texel_value(ivec2 at) {
  vec2 slope = texelFetch(drawn, ivec2(at.x, textureSize(drawn, 0).y - 1 - at.y), 0).xy;
  vec3 normal = normalize(vec3(-slope.x, -slope.y * green, 1.0));
  return vec4(floor(normal * 127.5 + 128.0) / 255.0, 1.0);
}
