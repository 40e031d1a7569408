// Reflects waves from walls, and soaks them up in the sponge.
//@ field previous
//@ field shores
//@ const float soak  // the share lost in a step, deep in the sponge
//@ stage fragment

// Clearing a wall would lose all that ran into it during the step. Turning that over sends it back,
// and keeping less than all of it empties the wall of what is trapped inside.
#define WALL -0.6

vec4 texel_value(ivec2 at) {
  float shore = texelFetch(shores, at, 0).x;
  float inside = 1.0 - shore;
  return texelFetch(previous, at, 0) * (shore < 0.0 ? WALL : exp(-soak * inside * inside));
}
