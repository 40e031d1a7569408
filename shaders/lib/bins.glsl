// Finds the boxes that hold a texel. gpu/bins.py gives the inputs.
//@ field boxes
//@ field listed  // the indices of boxes, tile after tile
//@ field spans   // each tile's first place in that list, and its count
//@ const int tile_bits
#include "lib/table.glsl"

ivec2 span_at(ivec2 at) {
  return ivec2(texelFetch(spans, at >> tile_bits, 0).xy);
}

// The index of the box at a place in the list, or -1 if the texel is outside it.
int box_at(int place, ivec2 at) {
  int index = int(texelFetch(listed, ivec2(place & 1023, place >> 10), 0).x);
  ivec4 box = ivec4(entry(boxes, index, 0));
  ivec2 room = min(at - box.xy, box.zw - at);
  return min(room.x, room.y) >= 0 ? index : -1;
}
