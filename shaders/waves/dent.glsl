// Adds a Gaussian dent, `amount` metres deep.
//@ field wet
//@ const vec4 channels
//@ const float rim  // 1 raises a rim that holds the dent's volume
#include "waves/splash.glsl"

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  float squared = distance_squared(at);
  result = -amount * channels * (1.0 - rim * squared) * exp(-min(squared, 50.0)) * step(1e-6, fetch(wet, at).x);
}
