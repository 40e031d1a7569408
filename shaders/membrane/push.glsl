// Sinks the membrane and its spring where bodies have pressed further in, without giving them speed.
//@ field previous
//@ field push
//@ field live
//@ const float depth
//@ stage fragment

vec4 texel_value(ivec2 at) {
  return texelFetch(previous, at, 0) - depth * texelFetch(push, at, 0).x * texelFetch(live, at, 0).x;
}
