// The maps `height` and `compaction`.
// The first texels lie in a gutter and hold the untouched layer, for ground that is not on the map.
//@ field rounded
//@ image R32F compactions
//@ const float from_top  // 1 if the mesh is the layer's top, and 0 if it is the floor
//@ stage fragment
#include "ground/column.glsl"

vec4 texel_value(ivec2 at) {
  bool is_first = max(at.x, at.y) < 2;
  vec2 column = is_first ? vec2(0.0) : texelFetch(rounded, at, 0).xy;
  float rest_depth = is_first ? DEPTH : untouched_depth(at);
  imageStore(compactions, at, vec4(clamp(min(column.y, -column.x) / max(rest_depth, 1e-9), 0.0, 1.0)));
  return vec4(max(column.x, -rest_depth) + rest_depth * (1.0 - from_top));
}
