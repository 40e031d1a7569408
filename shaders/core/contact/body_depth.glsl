// Draws one step of a body's sweep, into a depth buffer that keeps its lowest or its highest point.
//@ in vec3 earlier      // the vertex in the last frame
//@ in vec4 later        // the vertex in this frame; w is 0 at the step's start and 1 at its end
//@ const vec4 early_x   // rows that take the body to the target, from 0 to 2, and to height, at the step's start
//@ const vec4 early_y
//@ const vec4 early_z
//@ const vec4 late_x    // and at its end
//@ const vec4 late_y
//@ const vec4 late_z
//@ const vec2 heights   // the height at depth 0, and the rise from there to depth 1
//@ const vec2 span      // the step's start and end, as shares of the frame

//@ stage vertex
void main() {
  vec4 own = vec4(mix(earlier, later.xyz, mix(span.x, span.y, later.w)), 1.0);
  vec3 seen = later.w > 0.5 ? vec3(dot(late_x, own), dot(late_y, own), dot(late_z, own))
                            : vec3(dot(early_x, own), dot(early_y, own), dot(early_z, own));
  gl_Position = vec4(seen.xy - 1.0, 2.0 * (seen.z - heights.x) / heights.y - 1.0, 1.0);
}

//@ stage fragment
void main() {}
