// Adds the bodies that stand in the water to its outline. The channel is described at `Shores`.
//@ field outline
//@ field gap
//@ const float contact_depth  // the gap is minus this where a body covers a whole texel
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  // The margin's far half lies before the chart, as the field wraps.
  ivec2 middle = (textureSize(outline, 0) + textureSize(gap, 0)) / 2;
  ivec2 nearest = ivec2(at.x < middle.x ? at.x : 0, at.y < middle.y ? at.y : 0);
  return fetch(gap, nearest).x < -0.4 * contact_depth ? vec4(-1.0) : fetch(outline, at);
}
