// Adds each swallowed drop's microlitres, and their moment, to its survivor's texel.
//@ varying vec4 given
//@ out result
#include "rain/to_row.glsl"

//@ stage vertex
#include "rain/survivor.glsl"

void main() {
  int row = first_number + int(numbers.x);
  int survivor = survivor_of(row);
  vec3 offset = table_entry(drop_places, row, 0).xyz - table_entry(drop_places, max(survivor, 0), 0).xyz;
  given = vec4(offset, 1.0) * table_entry(drop_tails, row, 0).w * 1e9;
  draw_on_row(survivor, 0.5);
}

//@ stage fragment
void main() {
  result = given;
}
