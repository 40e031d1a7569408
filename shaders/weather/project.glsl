// Draws a body as falling rain meets it: each column of the map leans by `shear`.
//@ in vec4 later
//@ const mat4 matrix
//@ const vec2 shear   // metres across for each metre up
//@ const vec4 window  // the middle's x and y, half the width, and the greatest height either way
//@ const float side   // 1 keeps the highest surface, and -1 the lowest
//@ stage vertex

void main() {
  vec3 place = (matrix * vec4(later.xyz, 1.0)).xyz;
  gl_Position = vec4((place.xy - shear * place.z - window.xy) / window.z, -side * place.z / window.w, 1.0);
}

//@ stage fragment

void main() {}
