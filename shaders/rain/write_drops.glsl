// Draws over a table of drops, and a Table that reports on each.
//@ in vec2 corner
//@ out new_places
//@ out new_tails
//@ out new_sheds
//@ out new_facts
//@ out report

//@ stage vertex
void main() {
  gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}

//@ stage fragment
#include "rain/drop.glsl"

int row_drawn() {
  return int(gl_FragCoord.y) * 256 + int(gl_FragCoord.x);
}

void write_drop(Drop drop, vec4 reported) {
  new_places = vec4(drop.place, float(drop.triangle));
  new_tails = vec4(drop.tail, drop.volume);
  new_sheds = vec4(drop.shed, drop.may_merge ? -drop.stride : drop.stride);
  new_facts = vec4(drop.id, drop.parent, drop.age, drop.speed - drop.pause);
  report = reported;
}
