// Adds the bodies' draught in one pose to the pushes of the next three steps, each with its own weight.
// A push is the share of the depth that the bodies fill.
//@ field gap
//@ const vec4 weights
//@ const float depth
//@ image R32F second
//@ image R32F third
//@ loads pass_target
//@ loads second
//@ loads third
//@ stage fragment

vec4 texel_value(ivec2 at) {
  float filled = clamp(-texelFetch(gap, at, 0).x / depth, 0.0, 1.0);
  imageStore(second, at, imageLoad(second, at) + weights.y * filled);
  imageStore(third, at, imageLoad(third, at) + weights.z * filled);
  return imageLoad(pass_target, at) + weights.x * filled;
}
