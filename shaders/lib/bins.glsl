// Finds the boxes that hold a texel. gpu/bins.py gives the inputs.
//@ field boxes
//@ field box_indices  // the indices of boxes, tile after tile
//@ field spans   // each tile's first slot in that list, and its count
//@ const int tile_bits
#include "lib/table.glsl"

ivec2 span_at(ivec2 at) {
  return ivec2(texelFetch(spans, at >> tile_bits, 0).xy);
}

// The index of the box in a slot of the list, or -1 if the texel is outside that box.
int box_at(int slot, ivec2 at) {
  int index = int(texelFetch(box_indices, ivec2(slot & 1023, slot >> 10), 0).x);
  ivec4 box = ivec4(table_entry(boxes, index, 0));
  ivec2 margin = min(at - box.xy, box.zw - at);
  return min(margin.x, margin.y) >= 0 ? index : -1;
}
