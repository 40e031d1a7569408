// Adds the craters of new drops to the waves.
//@ field previous
//@ field craters
//@ stage fragment

vec4 texel_value(ivec2 at) {
  return texelFetch(previous, at, 0) + vec4(texelFetch(craters, at, 0).x, 0.0, 0.0, 0.0);
}
