// Puts a vertex where its instance stands.
//@ in vec3 point
//@ field placements  // a Table with the three rows of each instance's matrix
//@ const mat4 to_clip
#include "lib/table.glsl"
//@ stage vertex

vec3 placed() {
  vec4 own = vec4(point, 1.0);
  return vec3(dot(table_entry(placements, gl_InstanceID, 0), own), dot(table_entry(placements, gl_InstanceID, 1), own),
    dot(table_entry(placements, gl_InstanceID, 2), own));
}
