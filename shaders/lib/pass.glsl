// Runs a pass file's texel_value over a whole field.
//@ in vec2 corner
//@ out result

//@ stage vertex
void main() {
  gl_Position = vec4(corner, 0.0, 1.0);
}

//@ stage fragment
void main() {
  result = texel_value(ivec2(gl_FragCoord.xy));
}
