// Runs a pass file's texel_value as a compute stage. The runner adds the image `pass_target`.
//@ field pass_mask        // over 0 in the tiles to fill, from the first of `pass_box` on
//@ const ivec4 pass_box   // the first texel, and the one after the last
//@ const int pass_shift   // a tile's side is 2 to this power
//@ stage fragment

void main() {
  ivec2 offset = ivec2(gl_GlobalInvocationID.xy);
  ivec2 at = pass_box.xy + offset;
  if (at.x < pass_box.z && at.y < pass_box.w) {
    if (texelFetch(pass_mask, offset >> pass_shift, 0).x > 0.0) {
      imageStore(pass_target, at, texel_value(at));
    }
  }
}
