// Adds clods to the layer, each as a dome. A clod comes in pieces, so that none lies across two pages.
//@ field pieces  // a Table: a piece's sides; then its clod's middle, its radius, and its volume over a texel's area
//@ const vec2 size
//@ in vec2 numbers
//@ const int first_number
//@ varying vec4 dome  // the middle, the radius, and the thickness at the middle
//@ out result

//@ stage vertex
#include "lib/table.glsl"

// The sum over all texels of a dome that is 1 high. Along a row it is a sum of squares, which has a formula.
float dome_volume(vec2 middle, float radius) {
  float total = 0.0;
  for (float y = ceil(middle.y - radius - 0.5) + 0.5; y < middle.y + radius; y += 1.0) {
    float squared = max(radius * radius - (y - middle.y) * (y - middle.y), 0.0);
    float first = ceil(middle.x - sqrt(squared) - 0.5);
    float count = floor(middle.x + sqrt(squared) - 0.5) - first + 1.0;
    float offset = first + 0.5 * count - middle.x;
    total += count * (squared - offset * offset - (count * count - 1.0) / 12.0);
  }
  return total / (radius * radius);
}

void main() {
  int number = first_number + int(numbers.x);
  vec4 sides = table_entry(pieces, number >> 1, 0);
  vec4 clod = table_entry(pieces, number >> 1, 1);
  int corner = (number & 1) + int(numbers.y);
  dome = vec4(clod.xyz, clod.w / dome_volume(fract(clod.xy), clod.z));
  gl_Position = vec4(mix(sides.xy, sides.zw, vec2(ivec2(corner & 1, corner >> 1))) / size * 2.0 - 1.0, 0.0, 1.0);
}

//@ stage fragment
void main() {
  vec2 offset = (gl_FragCoord.xy - dome.xy) / dome.z;
  result = vec4(dome.w * max(1.0 - dot(offset, offset), 0.0), 0.0, 0.0, 0.0);
}
