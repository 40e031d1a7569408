// Sets a disc to `amount`.
#include "waves/splash.glsl"

void main() {
  if (distance_squared(ivec2(gl_FragCoord.xy)) > 1.0) {
    discard;
  }
  result = vec4(amount);
}
