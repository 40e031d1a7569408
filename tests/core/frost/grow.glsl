// Adds to the frost, until it covers the surface. It belongs in shaders/frost/.
//@ field previous
//@ const float growth
//@ stage fragment

vec4 texel_value(ivec2 at) {
  return vec4(min(texelFetch(previous, at, 0).x + growth, 1.0));
}
