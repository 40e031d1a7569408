// Reflects waves from walls, and soaks them up in the sponge.
//@ field previous
//@ field shores
//@ const float absorption  // the share lost in a step, deep in the sponge
//@ stage fragment

// Zeroing a wall would lose the wave that ran into it during the step. Negating it sends it back, and a
// factor under 1 drains what is trapped inside.
#define WALL -0.6

vec4 texel_value(ivec2 at) {
  float shore = texelFetch(shores, at, 0).x;
  float inside = 1.0 - shore;
  return texelFetch(previous, at, 0) * (shore < 0.0 ? WALL : exp(-absorption * inside * inside));
}
