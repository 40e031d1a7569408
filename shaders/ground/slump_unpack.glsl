// Takes the heights from what slump_pack.glsl gave, once they have slumped.
//@ field previous
//@ field slumped
//@ stage fragment

vec4 texel_value(ivec2 at) {
  return vec4(texelFetch(slumped, at, 0).x, texelFetch(previous, at, 0).yzw);
}
