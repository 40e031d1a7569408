// Fills pages of the atlas from others.
//@ field stored
//@ field sources  // for each page, where its source is
//@ fixed PAGE
//@ stage fragment

vec4 texel_value(ivec2 at) {
  return texelFetch(stored, ivec2(texelFetch(sources, at / PAGE, 0).xy) * PAGE + at % PAGE, 0);
}
