// Draws where drops ran in the last step, which is along their new beads and on to their heads.
//@ field movers    // see gather.glsl
//@ const vec4 path  // the step's seconds, a drop of radius 1's volume, and the value and radius to draw
//@ fixed IS_SOFT    // whether to draw a density that is over 1 under the drop, in place of those two
//@ out result
#include "rain/capsule.glsl"

//@ stage vertex
void main() {
  Drop drop = drop_at(int(table_entry(movers, drawn_drop(), 0).x));
  bool is_bead = drop.parent > 0.0 && drop.age < path.x;
  vec3 back = is_bead ? drop.tail : unit(drop.shed) * min(length(drop.shed), max(0.006, drop.speed * path.x));
  float radius = IS_SOFT == 1 ? 1.2 * (is_bead ? 0.5 * drop.stride : radius_of(drop.volume, path.y)) : path.w;
  draw_capsule(drop, back, is_bead || drop.speed > 0.0 ? radius : 0.0, 0.5);
}

//@ stage fragment
void main() {
  float away = distance_from_path();
  if (away > 1.0) {
    discard;
  }
  result = vec4(IS_SOFT == 1 ? exp(3.2 - 7.2 * away * away) : path.z);
}
