// Adds the rim to the layer, and resets the age of what it buries. It zeroes the weights for their next use.
//@ loads pass_target
//@ field rim  // cells: the thickness to add for a weight of 1
//@ image R32F rim_weight
//@ loads rim_weight
//@ const vec2 sizes  // the layer's depth, and the ceiling above which it has been taken for the rim
//@ stage fragment
#include "ground/rim_cells.glsl"

vec4 texel_value(ivec2 at) {
  vec4 column = imageLoad(pass_target, at);
  float added = sample_cells(rim, at) * imageLoad(rim_weight, at).x;
  imageStore(rim_weight, at, vec4(0.0));
  column.x = min(column.x, sizes.y) + added;
  column.z *= max(1.0 - added / (0.02 * sizes.x), 0.0);
  return column;
}
