// Adds each cell's displaced material to its nearest free cell, by drawing a small triangle there.
//@ field displaced
//@ field corners  // a Table of the tiles' first cells
//@ const int side_bits
//@ in vec2 numbers
//@ const int first_number
//@ varying float load
//@ out result

//@ stage vertex
#include "lib/fetch.glsl"
#include "lib/pages.glsl"
#include "lib/table.glsl"

void main() {
  int number = first_number + int(numbers.x);
  ivec2 in_tile = ivec2(number >> side_bits, number) & ((1 << side_bits) - 1);
  ivec2 at = ivec2(table_entry(corners, number >> (2 * side_bits), 0).xy) + in_tile;
  vec2 spot = 0.1 + 1.2 * vec2(float(numbers.y == 1.0), float(numbers.y == 2.0));
  ivec2 size = textureSize(displaced, 0);
  vec4 found = fetch(displaced, at);
  load = found.z;
  ivec2 to = beside(at, ivec2(min(found.xy, 1e5)));
  bool goes = load > 0.0 && found.x < 1e5 && is_inside(displaced, at) && (PAGE == 0 || max(to.x, to.y) >= PAGE);
  vec2 corner = (vec2(to) + spot) / vec2(size) * 2.0 - 1.0;
  gl_Position = vec4(goes ? corner : vec2(-2.0), 0.0, 1.0);
}

//@ stage fragment
void main() {
  result = vec4(load);
}
