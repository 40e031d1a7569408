// What pressing has displaced, ready for the search for somewhere to put it.
// Gives the way to the nearest free texel (far, if this is not one), and the thickness to carry there.
// Texels off the mesh count as free, so what is pushed over an edge falls away.
//@ field before
//@ field after
//@ field places
//@ const float compaction
//@ stage fragment
#include "ground/column.glsl"

vec4 texel_value(ivec2 at) {
  vec4 was = texelFetch(before, at, 0);
  vec4 column = texelFetch(after, at, 0);
  bool on_mesh = texelFetch(places, at, 0).w > 0.75;
  bool covered = is_covered(column, untouched(at));
  // Material packs only once, or a heap that is pushed along would shrink with the frame rate.
  float lost = was.x - column.x;
  float carried = lost - compaction * min(column.y - was.y, lost);
  vec2 way = vec2(covered && on_mesh ? 1e6 : 0.0);
  return vec4(way, on_mesh ? vec2(max(carried, 0.0), float(covered)) : vec2(0.0));
}
