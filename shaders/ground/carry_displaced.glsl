// Adds each cell's displaced material to its nearest free cell, by drawing a small triangle there.
//@ field displaced
//@ in vec2 numbers
//@ const int first_number
//@ varying float load
//@ out result

//@ stage vertex
#include "lib/fetch.glsl"
#include "lib/pages.glsl"
#include "lib/tile_list.glsl"

void main() {
  int number = first_number + int(numbers.x);
  int across = list_sides.z - list_sides.x;
  ivec2 at = listed_texel(ivec2(number % across, number / across));
  vec2 spot = 0.1 + 1.2 * vec2(float(numbers.y == 1.0), float(numbers.y == 2.0));
  ivec2 size = textureSize(displaced, 0);
  vec4 found = fetch(displaced, at);
  load = found.z;
  ivec2 to = beside(max(at, 0), ivec2(min(found.xy, 1e5)));
  bool goes = load > 0.0 && found.x < 1e5 && is_inside(displaced, at) && (PAGE == 0 || max(to.x, to.y) >= PAGE);
  vec2 corner = (vec2(to) + spot) / vec2(size) * 2.0 - 1.0;
  gl_Position = vec4(goes ? corner : vec2(-2.0), 0.0, 1.0);
}

//@ stage fragment
void main() {
  result = vec4(load);
}
