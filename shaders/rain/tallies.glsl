// What each drop counts for, by merge.glsl's report on it.
//@ field reports
#include "rain/read_drops.glsl"

// Whether it is kept, its count of beads, whether it is kept and running, and whether it fell off.
vec4 tally_of(int row) {
  vec4 report = table_entry(reports, row, 0);
  bool is_kept = report.w > 0.0;
  bool is_running = is_kept && table_entry(drop_facts, row, 0).w > 0.0;
  return vec4(float(is_kept), report.x, float(is_running), float(!is_kept && report.z > 0.0));
}
