// Runs a pass file's texel_value as a compute stage. The runner adds the image `pass_target`.
//@ stage fragment
#include "lib/tile_list.glsl"

void main() {
  ivec2 at = listed_texel(ivec2(gl_GlobalInvocationID.xy));
  ivec2 size = imageSize(pass_target);
  if (at.x >= 0 && at.x < size.x && at.y < size.y) {
    imageStore(pass_target, at, texel_value(at));
  }
}
