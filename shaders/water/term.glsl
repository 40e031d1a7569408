// One term of a Chebyshev series in the walled Laplacian, by Clenshaw's recurrence. xy is the sum, and zw the last.
//@ field previous
//@ field start
//@ field cells
//@ const vec4 factors  // complex: this term's for the waves, and for the dents
//@ const vec4 more     // that for the pushes; then those of the sum and of the last sum
//@ stage fragment
#include "lib/complex.glsl"
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  // The outermost nodes have no open cell, so what they read is of no account.
  ivec2 inner = clamp(at, ivec2(1), textureSize(previous, 0) - 2);
  vec4 weights = FETCH_FOUR(cells, at - 1);
  vec4 here = texelFetch(previous, at, 0);
  vec2 sides = (weights.x + weights.y) * texelFetch(previous, inner + ivec2(0, -1), 0).xy
             + (weights.z + weights.w) * texelFetch(previous, inner + ivec2(0, 1), 0).xy
             + (weights.x + weights.z) * texelFetch(previous, inner + ivec2(-1, 0), 0).xy
             + (weights.y + weights.w) * texelFetch(previous, inner + ivec2(1, 0), 0).xy;
  vec2 corners = weights.x * texelFetch(previous, inner + ivec2(-1, -1), 0).xy
               + weights.y * texelFetch(previous, inner + ivec2(1, -1), 0).xy
               + weights.z * texelFetch(previous, inner + ivec2(-1, 1), 0).xy
               + weights.w * texelFetch(previous, inner + ivec2(1, 1), 0).xy;
  float count = max(dot(step(1e-6, weights), vec4(1.0)), 1.0);
  // The Laplacian, scaled so that its eigenvalues run from -1 to 1.
  vec2 scaled = (5.0 * dot(weights, vec4(1.0)) * here.xy - 2.0 * sides - corners) / (4.0 * count) - here.xy;
  vec4 first = texelFetch(start, at, 0);
  vec2 added = complex_mul(factors.xy, first.xy) + factors.zw * first.z + more.xy * first.w;
  return vec4(added + more.z * scaled - more.w * here.zw, more.w * here.xy);
}
