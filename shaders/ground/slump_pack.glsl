// Packs all that slump_packed.glsl needs of a column into one texel: its height, its material, its headroom,
// and how far its foot lies along the axis that the map is seen from. With no material or room, it stays put.
//@ field layer
//@ field places
//@ const vec3 axis
//@ stage fragment
#include "ground/column.glsl"

vec4 texel_value(ivec2 at) {
  vec4 column = texelFetch(layer, at, 0);
  vec4 place = texelFetch(places, at, 0);
  float rest = untouched(at);
  vec2 slack = place.w > 0.75 ? vec2(rest + column.x, headroom(column, rest)) : vec2(0.0);
  return vec4(column.x, slack, dot(place.xyz, axis));
}
