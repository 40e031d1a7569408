// Four of the values in a row of a Table.
vec4 table_entry(sampler2D table, int row, int column) {
  return texelFetch(table, ivec2((row & 255) * (textureSize(table, 0).x >> 8) + column, row >> 8), 0);
}

// Where those lie, if a row is `width` texels long.
ivec2 table_texel(int row, int column, int width) {
  return ivec2((row & 255) * width + column, row >> 8);
}
