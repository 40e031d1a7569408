// For a kernel that fills Bins, with an invocation across for each item: it calls `begin_item`, then `list_box`
// for each of the item's boxes, and then `end_item`. It runs once to count the entries, and once to write them.
// An entry is a tile, an item, the part of the box in that tile, and a digest of the item.
//@ image RGBA32F listed  // the counts, or the entries
//@ const ivec3 listing   // the bits of a tile's side, the tiles in a row, and the invocations that share an item
//@ fixed IS_COUNTING
#include "lib/running_totals.glsl"

// Tiles from which an item is shared out. A software driver ends an invocation's loops after 65,535 turns.
#define HUGE_ITEM 8192

// The spare invocations repeat the last item.
int own_item() {
  return min(int(gl_GlobalInvocationID.x), summed_rows.x - 1);
}

// Gives the item's first slot.
int begin_item() {
  return IS_COUNTING == 1 ? 0 : int(total_before(own_item(), 0).x);
}

// A box is its first texel and its last. An empty one is left out. The digest must be under 2 to the 24.
void list_box(inout int slot, ivec2 first, ivec2 last, float digest) {
  ivec2 corner = first >> listing.x;
  ivec2 tiles = (last >> listing.x) - corner + 1;
  int count = first.x <= last.x && first.y <= last.y ? tiles.x * tiles.y : 0;
  if (IS_COUNTING == 0) {
    for (int number = int(gl_GlobalInvocationID.y); number < count; number += listing.z) {
      ivec2 tile = corner + ivec2(number % tiles.x, number / tiles.x);
      ivec2 low = max(first - (tile << listing.x), ivec2(0));
      ivec2 high = min(last - (tile << listing.x), ivec2(63));
      int box = low.x | (low.y << 6) | (high.x << 12) | (high.y << 18);
      vec4 entry = vec4(float(tile.y * listing.y + tile.x), float(own_item()), float(box), digest);
      imageStore(listed, table_texel(slot + number, 0, 1), entry);
    }
  }
  slot += count;
}

void end_item(int slot) {
  if (IS_COUNTING == 1) {
    imageStore(listed, table_texel(own_item(), 0, 1), vec4(float(slot), float(slot >= HUGE_ITEM), 0.0, 0.0));
  }
}
