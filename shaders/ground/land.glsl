// Adds what has been thrown to the texels that it lands on, by drawing a small triangle on each.
//@ field landings  // a Table of texels, each with a thickness
//@ const vec2 size
//@ in vec2 numbers
//@ const int first_number
//@ varying float load
//@ out result

//@ stage vertex
#include "lib/table.glsl"

void main() {
  vec4 landing = table_entry(landings, first_number + int(numbers.x), 0);
  vec2 spot = 0.1 + 1.2 * vec2(float(numbers.y == 1.0), float(numbers.y == 2.0));
  load = landing.z;
  gl_Position = vec4((landing.xy + spot) / size * 2.0 - 1.0, 0.0, 1.0);
}

//@ stage fragment
void main() {
  result = vec4(load, 0.0, 0.0, 0.0);
}
