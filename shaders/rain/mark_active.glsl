// Draws the row of each active drop, as a depth, wherever another could touch it.
//@ field starts       // the places before the step
//@ const vec2 sizes   // a drop of radius 1's volume, and a margin
#include "rain/capsule.glsl"
//@ stage vertex
#include "rain/meeting.glsl"

void main() {
  int row = drawn_drop();
  Drop drop = drop_at(row);
  bool is_active = drop.volume > 0.0 && (drop.may_merge || table_entry(runs, row, 0).w > 0.0);
  float radius = is_active ? radius_of(drop.volume, sizes.x) + sizes.y : 0.0;
  draw_capsule(drop, table_entry(starts, row, 0).xyz - drop.place, radius, depth_of(row));
}

//@ stage fragment
void main() {
  if (distance_from_path() > 1.0) {
    discard;
  }
}
