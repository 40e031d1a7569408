// Gives 1 under each triangle. Added up, that counts the triangles on a texel.
//@ in vec2 uv
//@ out result

//@ stage vertex
void main() {
  gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}

//@ stage fragment
void main() {
  result = vec4(1.0);
}
