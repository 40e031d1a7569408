// 1 in x where no body stands in the layer. z is 1 where the mesh ends.
//@ field layer
//@ field places
//@ stage fragment
#include "ground/column.glsl"

vec4 texel_value(ivec2 at) {
  bool on_mesh = texelFetch(places, at, 0).w > 0.75;
  bool is_free = on_mesh && !is_covered(texelFetch(layer, at, 0), untouched(at));
  return vec4(float(is_free), 0.0, float(!on_mesh), 0.0);
}
