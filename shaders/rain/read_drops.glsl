// Reads a table of drops.
//@ field drop_places
//@ field drop_tails
//@ field drop_sheds
//@ field drop_facts
#include "rain/drop.glsl"

Drop drop_at(int index) {
  ivec2 at = ivec2(index & 255, index >> 8);
  return unpacked(texelFetch(drop_places, at, 0), texelFetch(drop_tails, at, 0),
                  texelFetch(drop_sheds, at, 0), texelFetch(drop_facts, at, 0));
}
