// Packs all that slump_packed.glsl needs of a column into one texel: its height, its material, its headroom,
// and its base's distance along the axis of projection. Off the mesh, material and headroom are 0.
//@ field layer
//@ field places
//@ const vec3 axis
//@ stage fragment
#include "ground/column.glsl"

vec4 texel_value(ivec2 at) {
  vec4 column = texelFetch(layer, at, 0);
  vec4 place = texelFetch(places, at, 0);
  float rest_depth = untouched_depth(at);
  vec2 capacity = place.w > 0.75 ? vec2(rest_depth + column.x, headroom(column, rest_depth)) : vec2(0.0);
  return vec4(column.x, capacity, dot(place.xyz, axis));
}
