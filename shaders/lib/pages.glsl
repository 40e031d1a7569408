// A map may be an atlas of pages, which lie in any order. Its first page is blank, and stands for missing ones.
//@ field neighbours  // for each page, 16 by 16 texels that say where the pages round it are
//@ fixed PAGE        // its side in this pass's texels, or 0 on a plain map

// The texel that lies so far from another on the surface, in a field whose pages have this side.
ivec2 beside_in(int side, ivec2 at, ivec2 offset) {
  if (PAGE == 0) {
    return at + offset;
  }
  int bits = side >= 64 ? 6 : side >= 32 ? 5 : side >= 16 ? 4 : side >= 8 ? 3 : 2;
  ivec2 to = at + offset;
  ivec2 page = at >> bits;
  ivec2 entry = page * 16 + clamp((to >> bits) - page + 8, 0, 15);
  return (ivec2(texelFetch(neighbours, entry, 0).xy) << bits) + (to & (side - 1));
}

ivec2 beside(ivec2 at, ivec2 offset) {
  return beside_in(PAGE, at, offset);
}
