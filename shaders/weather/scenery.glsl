// Draws the instances of one mesh into a depth buffer.
#include "weather/placed.glsl"
//@ stage vertex

void main() {
  gl_Position = to_clip * vec4(placed(), 1.0);
}

//@ stage fragment

void main() {}
