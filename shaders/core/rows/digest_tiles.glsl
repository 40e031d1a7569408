// Joins the digests of each tile's entries.
//@ stage fragment
#include "lib/bins.glsl"

vec4 texel_value(ivec2 at) {
  int tile = at.y * bins.y + at.x;
  int slot = first_slot(tile);
  uint digest = 0u;
  bool is_own;
  do {
    vec4 entry = entry_in(slot++);
    is_own = int(entry.x) == tile;
    digest += is_own ? uint(entry.w) + 1u : 0u;
  } while (is_own);
  return vec4(float(digest & 0xFFFFFFu));
}
