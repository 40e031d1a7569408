// Lays the rim on the layer. What it buries is as young as the rim.
//@ field previous
//@ field rim
//@ const float depth
//@ stage fragment

vec4 texel_value(ivec2 at) {
  vec4 column = texelFetch(previous, at, 0);
  vec4 spread = texelFetch(rim, at, 0);
  float added = spread.x * spread.y;
  column.x += added;
  column.z *= max(1.0 - added / (0.02 * depth), 0.0);
  return column;
}
