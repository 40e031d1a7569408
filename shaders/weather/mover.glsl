// Draws a moving body into up to four windows of the map of movers, one for each instance.
//@ in vec4 later
//@ field windows    // a Table: the scale and the offset that lead to the map, and the corners of its tile
//@ const mat4 matrix
//@ const ivec4 chosen
//@ const float deeper  // depth for each metre up
//@ varying vec4 margins
#include "lib/table.glsl"
//@ stage vertex

void main() {
  vec3 place = (matrix * vec4(later.xyz, 1.0)).xyz;
  vec4 window = table_entry(windows, chosen[gl_InstanceID], 0);
  vec4 tile = table_entry(windows, chosen[gl_InstanceID], 1);
  vec2 uv = place.xy * window.x + window.yz;
  margins = vec4(uv - tile.xy, tile.zw - uv);
  gl_Position = vec4(2.0 * uv - 1.0, deeper * place.z, 1.0);
}

//@ stage fragment

void main() {
  if (min(min(margins.x, margins.y), min(margins.z, margins.w)) < 0.0) {
    discard;
  }
}
