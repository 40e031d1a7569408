// One term of a Chebyshev series in the walled Laplacian, by Clenshaw's recurrence. xy is the sum, and zw the last.
// One dispatch serves all the levels of an atlas. It counts through their tiles of 16 nodes, level after
// level, and an invocation does two nodes by two, as they share most of what they read.
//@ field previous
//@ field start
//@ field cells
//@ field levels  // a row each: its first node, its tiles across and its first tile's number; then two texels a term
//@ image RGBA32F pass_target
//@ const vec4 ends_0  // the number after the last tile, for each of twelve levels
//@ const vec4 ends_1
//@ const vec4 ends_2
//@ const ivec3 turn  // the term, the tiles that take part in it, and how many lie across the dispatch
#include "lib/complex.glsl"
#include "lib/fetch.glsl"

// `factors` are complex: this term's for the waves, and for the dents. `more` holds that for the pushes, and
// then those of the sum and of the last sum. Neighbours come in pairs: below and above, or left and right.
void store_term(ivec2 at, vec4 here, vec4 upright, vec4 level, vec4 lower, vec4 upper, vec4 factors, vec4 more) {
  vec4 weights = FETCH_FOUR(cells, at - 1);
  vec2 sides = (weights.x + weights.y) * upright.xy + (weights.z + weights.w) * upright.zw
             + (weights.x + weights.z) * level.xy + (weights.y + weights.w) * level.zw;
  vec2 corners = weights.x * lower.xy + weights.y * lower.zw + weights.z * upper.xy + weights.w * upper.zw;
  float count = max(dot(step(1e-6, weights), vec4(1.0)), 1.0);
  // The Laplacian, scaled so that its eigenvalues run from -1 to 1.
  vec2 scaled = (5.0 * dot(weights, vec4(1.0)) * here.xy - 2.0 * sides - corners) / (4.0 * count) - here.xy;
  vec4 first = texelFetch(start, at, 0);
  vec2 added = complex_mul(factors.xy, first.xy) + factors.zw * first.z + more.xy * first.w;
  imageStore(pass_target, at, vec4(added + more.z * scaled - more.w * here.zw, more.w * here.xy));
}

// A level's outermost nodes have no open cell, so what they read is of no account.
#define NODE(x, y) fetch(previous, at + ivec2(x, y))
#define PAIR(first, second) vec4(first.xy, second.xy)

void main() {
  ivec2 number = ivec2(gl_GlobalInvocationID.xy);
  int tile = (number.y >> 3) * turn.z + (number.x >> 3);
  if (tile >= turn.y) {
    return;
  }
  vec4 counted = vec4(float(tile));
  int row = int(dot(step(ends_0, counted) + step(ends_1, counted) + step(ends_2, counted), vec4(1.0)));
  ivec4 part = ivec4(texelFetch(levels, ivec2(0, row), 0));
  vec4 factors = texelFetch(levels, ivec2(2 * turn.x + 1, row), 0);
  vec4 more = texelFetch(levels, ivec2(2 * turn.x + 2, row), 0);
  int up = int((float(tile - part.w) + 0.5) / float(part.z));
  ivec2 at = part.xy + 16 * ivec2(tile - part.w - up * part.z, up) + 2 * (number & 7);
  vec4 a0 = NODE(-1, -1), a1 = NODE(0, -1), a2 = NODE(1, -1), a3 = NODE(2, -1);
  vec4 b0 = NODE(-1, 0), b1 = NODE(0, 0), b2 = NODE(1, 0), b3 = NODE(2, 0);
  vec4 c0 = NODE(-1, 1), c1 = NODE(0, 1), c2 = NODE(1, 1), c3 = NODE(2, 1);
  vec4 d0 = NODE(-1, 2), d1 = NODE(0, 2), d2 = NODE(1, 2), d3 = NODE(2, 2);
  store_term(at, b1, PAIR(a1, c1), PAIR(b0, b2), PAIR(a0, a2), PAIR(c0, c2), factors, more);
  store_term(at + ivec2(1, 0), b2, PAIR(a2, c2), PAIR(b1, b3), PAIR(a1, a3), PAIR(c1, c3), factors, more);
  store_term(at + ivec2(0, 1), c1, PAIR(b1, d1), PAIR(c0, c2), PAIR(b0, b2), PAIR(d0, d2), factors, more);
  store_term(at + ivec2(1, 1), c2, PAIR(b2, d2), PAIR(c1, c3), PAIR(b1, b3), PAIR(d1, d3), factors, more);
}
