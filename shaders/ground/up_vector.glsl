// Which way is up at each texel, and the untouched thickness there.
// On ground too steep for the material, up leans towards the normal, so that the layer itself stays put.
//@ field places
//@ field normals
//@ const vec3 up  // zero where the ground pulls towards itself
//@ const float steepest  // in radians
//@ stage fragment
#include "ground/column.glsl"

vec4 texel_value(ivec2 at) {
  vec3 normal = texelFetch(normals, at, 0).xyz;
  vec3 uphill = up - normal * dot(up, normal);
  float slope = length(uphill) > 1e-5 ? min(atan(length(uphill), dot(up, normal)), steepest) : 0.0;
  vec3 tilted = normal * cos(slope) + uphill * sin(slope) / max(length(uphill), 1e-5);
  return texelFetch(places, at, 0).w > 0.75 ? vec4(tilted, untouched_depth(at)) : vec4(0.0);
}
