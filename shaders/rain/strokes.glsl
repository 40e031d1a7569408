// Adds up the strokes of ferns: their slope, their thickness, and that times their freezing time.
//@ field strokes   // see ferns.py
//@ const vec3 grid // its cells across and up, and the cells in a texel
//@ const int first_number
//@ in vec2 numbers
//@ varying vec4 shape  // cells along the stroke and across it, its length, and its width
//@ varying vec4 ways   // across it, and that in which its ice leans
//@ varying vec2 ice    // its weight and its time
//@ out result

//@ stage vertex
#include "lib/table.glsl"

void main() {
  int triangle = first_number + int(numbers.x);
  int corner = int(numbers.y) + (triangle & 1);
  vec4 line = table_entry(strokes, triangle >> 1, 0);
  vec4 facts = table_entry(strokes, triangle >> 1, 1);
  float span = max(length(line.zw), 1e-6);
  vec2 along = line.zw / span;
  vec2 across = vec2(-along.y, along.x);
  float width = max(facts.y, 0.8 * grid.z);
  vec2 offset = vec2((corner & 1) == 1 ? span + width : -width, (corner & 2) == 2 ? width : -width);
  shape = vec4(offset, span, width);
  ways = vec4(across, cos(facts.w), sin(facts.w));
  ice = vec2(facts.z * facts.y / width, facts.x);
  gl_Position = vec4((line.xy + along * offset.x + across * offset.y) / grid.xy * 2.0 - 1.0, 0.0, 1.0);
}

//@ stage fragment
void main() {
  // The ends fade so that strokes in a row add up evenly.
  float ends = smoothstep(-shape.w, shape.w, shape.x) - smoothstep(-shape.w, shape.w, shape.x - shape.z);
  float aside = clamp(shape.y / shape.w, -1.0, 1.0);
  float thickness = ice.x * ends * (1.0 - aside * aside);
  result = thickness * vec4(0.5 * ways.zw - 1.6 * aside * ways.xy, 1.0, ice.y);
}
