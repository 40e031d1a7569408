// Sums the craters of new drops, on a map that wraps. Each has a rim that holds its volume.
//@ field craters     // a Table: the place and the width in texels, and the depth
//@ const ivec3 sizes // the count of craters, the map's side, and the texels that one reaches from its middle
//@ stage fragment
#include "lib/table.glsl"

vec4 texel_value(ivec2 at) {
  float height = 0.0;
  for (int i = 0; i < sizes.x; i++) {
    vec4 crater = table_entry(craters, i, 0);
    ivec2 steps = (at - ivec2(crater.xy) + 3 * sizes.y / 2) % sizes.y - sizes.y / 2;
    vec2 offset = (vec2(steps) - fract(crater.xy)) / crater.z;
    float squared = dot(offset, offset);
    height -= max(abs(steps.x), abs(steps.y)) > sizes.z ? 0.0 : crater.w * (1.0 - squared) * exp(-squared);
  }
  return vec4(height);
}
