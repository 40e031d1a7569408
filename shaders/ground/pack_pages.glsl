// Lays pages out for a file, each in a cell with a gutter of two texels. docs/maps.md describes the channels.
//@ field cells  // for each, where its page is
//@ field offsets
//@ field compactions
//@ const float fill_time
//@ const float least  // a power of two, to which offsets are rounded so that files are small
//@ stage fragment
#include "ground/age.glsl"

vec4 texel_value(ivec2 at) {
  ivec2 cell = at / (PAGE + 4);
  ivec2 page = ivec2(texelFetch(cells, cell, 0).xy);
  ivec2 from = page.x + page.y > 0 ? beside(page * PAGE, at - cell * (PAGE + 4) - 2) : ivec2(0);
  vec4 column = texelFetch(layer, from, 0);
  float age = age_at(from);
  float pace = fill_time > 0.0 ? 1.0 / max(1.0 - age / fill_time, 0.02) : 1.0;
  bool is_held = column.y > 0.0 && column.z == 0.0;
  vec2 steps = vec2(least, 1.0 / 64.0);
  vec2 shown = floor(vec2(texelFetch(offsets, from, 0).x, texelFetch(compactions, from, 0).x) / steps + 0.5) * steps;
  return vec4(shown, age, is_held ? 0.0 : pace);
}
