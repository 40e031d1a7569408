// Divides what has landed by the room round it, so that spreading it out keeps its volume exactly.
//@ field previous
//@ field landed
//@ stage fragment

vec4 texel_value(ivec2 at) {
  vec4 room = texelFetch(previous, at, 0);
  return vec4(room.x > 1e-12 ? texelFetch(landed, at, 0).x / room.x : 0.0, room.yzw);
}
