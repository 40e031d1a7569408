// Fills a table of drops, with an invocation across for each row.
//@ image RGBA32F new_places
//@ image RGBA32F new_tails
//@ image RGBA32F new_sheds
//@ image RGBA32F new_facts
#include "rain/drop.glsl"

void write_drop(int row, Drop drop) {
  ivec2 at = table_texel(row, 0, 1);
  imageStore(new_places, at, vec4(drop.place, float(drop.triangle)));
  imageStore(new_tails, at, vec4(drop.tail, drop.volume));
  imageStore(new_sheds, at, vec4(drop.shed, drop.may_merge ? -drop.stride : drop.stride));
  imageStore(new_facts, at, vec4(drop.id, drop.parent, drop.age, drop.speed - drop.pause));
}
