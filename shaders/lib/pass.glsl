// Runs a pass file's texel_value over a field, or a part of it.
//@ in vec2 corner
//@ const vec2 pass_scale  // takes a corner to the target, from 0 to 2
//@ out result

//@ stage vertex
void main() {
  gl_Position = vec4(corner * pass_scale - 1.0, 0.0, 1.0);
}

//@ stage fragment
void main() {
  result = texel_value(ivec2(gl_FragCoord.xy));
}
