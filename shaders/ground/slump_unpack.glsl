// Takes the heights from what slump_pack.glsl gave, once they have slumped, and zeroes both scratch fields.
//@ image RGBA32F slumped
//@ image RGBA32F spare
//@ loads slumped
//@ loads pass_target
//@ stage fragment

vec4 texel_value(ivec2 at) {
  float height = imageLoad(slumped, at).x;
  imageStore(slumped, at, vec4(0.0));
  imageStore(spare, at, vec4(0.0));
  return vec4(height, imageLoad(pass_target, at).yzw);
}
