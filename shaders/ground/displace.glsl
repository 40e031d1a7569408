// Presses the layer, and gives what that displaces in each cell, as the input of jump_flood.glsl.
// xy is the offset to the nearest free cell: 0 in a free one, and huge in the others until flooding finds it.
// z is the thickness to carry there, and w is the thickness that is thrown.
// Texels off the mesh count as free, so what is pushed over an edge falls away.
//@ image RGBA32F layer
//@ loads layer
//@ field places
//@ field thrown_shares  // for each tile of 16 texels
//@ const float compaction
//@ fixed CELL  // its side in texels
//@ stage fragment
#include "ground/pressing.glsl"

vec4 texel_value(ivec2 at) {
  vec3 total = vec3(0.0);
  for (int i = 0; i < CELL * CELL; i++) {
    ivec2 tap = at * CELL + ivec2(i % CELL, i / CELL);
    if (is_inside(places, tap)) {
      vec4 was = imageLoad(layer, tap);
      vec4 column = pressed(was, tap);
      imageStore(layer, tap, column);
      // Material packs only once, or a heap that is pushed along would shrink with the frame rate.
      float lost = was.x - column.x;
      float carried = max(lost - compaction * min(column.y - was.y, lost), 0.0);
      float covered = float(is_covered(column, untouched_depth(tap)));
      total += step(0.75, texelFetch(places, tap, 0).w) * vec3(carried, covered, max(lost, 0.0));
    }
  }
  float is_taken = float(total.y > 0.75 * float(CELL * CELL));
  float thrown = fetch(thrown_shares, at * CELL / 16).x;
  return vec4(vec2(1e6 * is_taken), total.x * (1.0 - thrown), total.z * thrown);
}
