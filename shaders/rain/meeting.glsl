// Which drops join. Those that have run, landed or grown are active, and mark the chart with their rows.
// Each drop looks round itself for such marks, and the higher in rank swallows the lower.
//@ field runs  // what run.glsl reported
#include "rain/read_drops.glsl"

#define MERGE_DISTANCE 0.9  // of their radii: how near two drops come before they join
#define ROWS 1048576.0

// A depth buffer keeps the least value. So it keeps a drop that ran, and otherwise the first.
float depth_of(int row) {
  return (float(row) + 0.5 + (1.0 - table_entry(runs, row, 0).w) * ROWS) / (4.0 * ROWS);
}

// -1 where nothing was drawn.
int row_of(float depth) {
  return depth > 0.75 ? -1 : int(depth * 4.0 * ROWS) & 0xFFFFF;
}
