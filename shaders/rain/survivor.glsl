// Which drop swallows another. It needs meeting.glsl, and the field `partners`.
//@ depth claims

int suitor_of(int row) {
  int found = int(table_entry(partners, row, 0).x);
  return found >= 0 ? found : row_of(texelFetch(claims, ivec2(row & 255, row >> 8), 0).x);
}

// One that is swallowed itself swallows none, so a row of drops does not become one in a single step.
int survivor_of(int row) {
  int suitor = suitor_of(row);
  return suitor >= 0 && suitor_of(max(suitor, 0)) < 0 ? suitor : -1;
}
