// Finds the texels of a TileList. They are counted across and up, as if its tiles lay side by side.
//@ field list_entries
//@ const ivec4 list_sides  // the first place in that count, and the one after the last
//@ const int list_bits     // a tile's side is 2 to this power

// It is negative where the list has no tile.
ivec2 listed_texel(ivec2 number) {
  ivec2 place = list_sides.xy + number;
  ivec2 kept = min(place, list_sides.zw - 1);
  ivec2 tile = ivec2(texelFetch(list_entries, kept >> list_bits, 0).xy);
  bool is_listed = place.x == kept.x && place.y == kept.y && tile.x >= 0;
  return is_listed ? (tile << list_bits) + (place & ((1 << list_bits) - 1)) : ivec2(-1);
}
