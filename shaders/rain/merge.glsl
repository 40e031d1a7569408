// Joins drops. It reports each one's count of beads, and the water that dried, that fell off and that is left.
//@ field partners
//@ field gains
//@ const int count
//@ const float max_volume  // A drop spills what it holds beyond this.
//@ image RGBA32F reports
#include "rain/write_drops.glsl"
#include "rain/meeting.glsl"
#include "rain/survivor.glsl"
#include "rain/glass.glsl"

void main() {
  int row = min(int(gl_GlobalInvocationID.x), count - 1);
  Drop drop = drop_at(row);
  vec4 ran = table_entry(runs, row, 0);
  vec4 gained = table_entry(gains, row, 0);
  drop.volume = survivor_of(row) >= 0 ? 0.0 : drop.volume + gained.w * 1e-9;
  drop.may_merge = gained.w > 0.0 || (drop.may_merge && suitor_of(row) >= 0);
  // A drop at rest moves to the common centre, and is left long in the direction of the other.
  if (gained.w > 0.0 && ran.w == 0.0) {
    vec3 toward = gained.xyz / gained.w;
    float share = gained.w * 1e-9 / drop.volume;
    drop.place += toward * share;
    walk(drop.triangle, drop.place);
    drop.tail = share > 0.12 ? toward * (1.0 - share) : drop.parent == 0.0 ? drop.tail : vec3(0.0);
    drop.parent = 0.0;
  }
  float spilt = max(drop.volume - max_volume, 0.0);
  drop.volume -= spilt;
  write_drop(row, drop);
  imageStore(reports, table_texel(row, 0, 1), vec4(ran.xy, ran.z + spilt, drop.volume));
}
