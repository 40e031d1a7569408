// Finds the boxes that hold a texel. gpu/bins.py gives the inputs.
//@ field bin_entries  // a Table, sorted by tile: see lib/list_boxes.glsl
//@ field bin_starts   // a Table of each tile's first slot in that. An empty tile's is any number
//@ const ivec3 bins   // the bits of a tile's side, the tiles in a row, and the count of entries
#include "lib/table.glsl"

int tile_at(ivec2 at) {
  return (at.y >> bins.x) * bins.y + (at.x >> bins.x);
}

int first_slot(int tile) {
  return bins.z > 0 ? clamp(int(table_entry(bin_starts, bins.z > 0 ? tile : 0, 0).x), 0, bins.z) : 0;
}

// Past the last, its tile is -1.
vec4 entry_in(int slot) {
  vec4 entry = table_entry(bin_entries, min(slot, bins.z), 0);
  return slot < bins.z ? entry : vec4(-1.0);
}

// Goes on from a slot to the next box that holds the texel. Gives its item, or -1 if there is none.
int next_item(inout int slot, ivec2 at) {
  int tile = tile_at(at);
  ivec2 inside = at & ((1 << bins.x) - 1);
  int item;
  bool is_own;
  do {
    vec4 entry = entry_in(slot++);
    int box = int(entry.z);
    ivec2 margin = min(inside - (ivec2(box, box >> 6) & 63), (ivec2(box >> 12, box >> 18) & 63) - inside);
    is_own = int(entry.x) == tile;
    item = is_own && min(margin.x, margin.y) >= 0 ? int(entry.y) : -1;
  } while (is_own && item < 0);
  return item;
}
