// Copies a field, by drawing one triangle over the whole of it.
//@ field map
//@ in vec2 corner
//@ out result

//@ stage vertex
void main() {
  gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}

//@ stage fragment
void main() {
  result = texelFetch(map, ivec2(gl_FragCoord.xy), 0);
}
