// Draws one triangle for each drop, over another drop's texel in a Table.
//@ in vec2 numbers
//@ const int first_number
//@ field partners
//@ stage vertex
#include "rain/meeting.glsl"

// With a row of -1 nothing is drawn.
void draw_on_row(int row, float depth) {
  vec2 texel = vec2(float(row & 255), float(row >> 8)) + vec2(numbers.y == 1.0 ? 1.3 : 0.2, numbers.y == 2.0 ? 1.3 : 0.2);
  gl_Position = row < 0 ? vec4(2.0, 2.0, 0.0, 1.0) : vec4(2.0 * texel / vec2(textureSize(partners, 0)) - 1.0, 2.0 * depth - 1.0, 1.0);
}
