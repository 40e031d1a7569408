// Repeats a map's first channel.
//@ field map
//@ stage fragment

vec4 texel_value(ivec2 at) {
  return vec4(texelFetch(map, at, 0).x);
}
