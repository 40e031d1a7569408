// One stage of a Stockham transform. An invocation does one butterfly of OUTER × INNER points,
// each factor being at most 5.
//@ fixed OUTER
//@ fixed INNER
//@ field previous
//@ field roots        // the roots of unity at -i / length turns, for the axis being transformed
//@ image RG32F target
//@ const ivec2 count  // butterflies across and up
//@ const ivec2 axis    // the axis being transformed
//@ const int done     // the product of the earlier stages' radices
//@ const int stride   // the product of the later ones
//@ const float flip   // -1 conjugates what is read and written, which inverts the transform
//@ const float scale
#include "lib/complex.glsl"
#include "core/fourier/roots.glsl"

#define RADIX (OUTER * INNER)

// Mesa does not unroll nested loops, and is three times slower with the arrays in memory.
#define EACH(F) F(0) F(1) F(2) F(3) F(4)
#define UNITY(a) unity[a] = root(a, RADIX); unity[5 + a] = root(5 + a, RADIX); \
    unity[10 + a] = root(10 + a, RADIX); unity[15 + a] = root(15 + a, RADIX);
#define READ(a) if (a < OUTER) { for (int b = 0; b < INNER; b++) { \
    points[5 * a + b] = complex_mul(texelFetch(previous, at + apart * (a * INNER + b), 0).xy * mirror, twiddle); \
    twiddle = complex_mul(twiddle, turn); } }
#define DOWN(b) if (b < INNER) { for (int p = 0; p < OUTER; p++) { \
    vec2 total = points[b]; \
    for (int a = 1; a < OUTER; a++) { total += complex_mul(points[5 * a + b], unity[(a * p) % OUTER * INNER]); } \
    halfway[5 * p + b] = complex_mul(total, unity[p * b]); } }
#define ACROSS(p) if (p < OUTER) { for (int q = 0; q < INNER; q++) { \
    vec2 total = halfway[5 * p]; \
    for (int b = 1; b < INNER; b++) { total += complex_mul(halfway[5 * p + b], unity[(b * q) % INNER * OUTER]); } \
    imageStore(target, first + axis * (done * (p + q * OUTER)), vec4(total * mirror * scale, 0.0, 0.0)); } }

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (at.x >= count.x || at.y >= count.y) {
    return;
  }
  int along = at.x * axis.x + at.y * axis.y;
  int phase = along % done;
  ivec2 apart = axis * count;
  ivec2 first = at + axis * ((along - phase) * (RADIX - 1));
  vec2 mirror = vec2(1.0, flip);
  vec2 turn = texelFetch(roots, ivec2(phase * stride, 0), 0).xy;
  vec2 twiddle = vec2(1.0, 0.0);
  vec2 points[25];
  vec2 halfway[25];
  vec2 unity[20];
  EACH(UNITY)
  EACH(READ)
  EACH(DOWN)
  EACH(ACROSS)
}
