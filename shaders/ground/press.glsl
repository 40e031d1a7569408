// Deepens the dent to wherever a body has been.
//@ field previous  // the dent, in metres below the layer's top
//@ field gap
//@ const float depth
//@ stage fragment

vec4 texel_value(ivec2 at) {
  return vec4(max(texelFetch(previous, at, 0).x, depth - texelFetch(gap, at, 0).x));
}
