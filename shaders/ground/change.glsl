// How far each column has moved since the maps were drawn, and how high it stands.
//@ field layer
//@ field shown
//@ stage fragment

vec4 texel_value(ivec2 at) {
  vec2 column = texelFetch(layer, at, 0).xy;
  vec2 moved = abs(column - texelFetch(shown, at, 0).xy);
  return vec4(max(moved.x, moved.y), column.x, 0.0, 0.0);
}
