// For a draw of numbered triangles, whose vertices look themselves up in a Table.
//@ in vec2 numbers         // the triangle's, counted from `first_number`; and the corner's, from 0 to 2
//@ const int first_number

// Four of a row's values.
vec4 entry(sampler2D table, int row, int column) {
  return texelFetch(table, ivec2((row & 255) * (textureSize(table, 0).x >> 8) + column, row >> 8), 0);
}
