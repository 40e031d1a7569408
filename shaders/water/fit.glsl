// Fills a level's part of the atlas of cells, as cells.glsl describes them.
//@ field dry         // over the chart, with the bits of 16 texels in each value
//@ field barred      // over 0 in each of the level's cells that a barrier crosses
//@ field bed         // its depth, over the chart
//@ field shortening  // for 64 depths in rising order: the depth, and a wave's length there as a share
//@ const ivec4 level  // where it lies in the atlas, and its size
//@ const vec4 grid    // the chart's texel at its first node; texels between nodes; and the least depth
//@ const vec4 losses  // the sponge's width and its stiffest loss; the least share of a wave's length; the loss under it
//@ const ivec2 chart  // its size
//@ fixed HAS_BED
//@ stage fragment
#include "lib/fetch.glsl"

bool is_dry(vec2 texel) {
  ivec2 at = clamp(ivec2(texel), ivec2(0), chart - 1);
  return ((int(texelFetch(dry, ivec2(at.x >> 4, at.y), 0).x) >> (at.x & 15)) & 1) == 1;
}

// A coarse cell is closed if its middle is dry, and a fine one if all the texels round it are.
bool is_closed(vec2 low) {
  vec2 first = grid.z > 1.0 ? low + 0.5 * grid.z : low;
  vec2 last = grid.z > 1.0 ? first : ceil(low + grid.z);
  return is_dry(first) && is_dry(last) && is_dry(vec2(first.x, last.y)) && is_dry(vec2(last.x, first.y));
}

float length_share(float depth) {
  int below = 0;
  for (int jump = 32; jump > 0; jump /= 2) {
    below += texelFetch(shortening, ivec2(below + jump, 0), 0).x <= depth ? jump : 0;
  }
  vec2 low = texelFetch(shortening, ivec2(below, 0), 0).xy;
  vec2 high = fetch(shortening, ivec2(below + 1, 0)).xy;
  return mix(low.y, high.y, clamp((depth - low.x) / max(high.x - low.x, 1e-20), 0.0, 1.0));
}

vec4 texel_value(ivec2 at) {
  ivec2 node = at - level.xy;
  ivec2 margin = min(node, level.zw - 1 - node);
  vec2 low = grid.xy + vec2(node) * grid.z;
  // The cells round the outermost nodes are closed, so that no level reads another's waves.
  ivec2 inner = min(node - 1, level.zw - 3 - node);
  bool is_open = min(inner.x, inner.y) >= 0 && !is_closed(low) && texelFetch(barred, node, 0).x <= 0.0;
  vec2 in_sponge = max(losses.x - vec2(margin), 0.0) / losses.x;
  vec2 cell = vec2(float(is_open), losses.y * dot(in_sponge, in_sponge));
  if (HAS_BED == 1) {
    vec2 middle = (low + 0.5 * grid.z + 0.5) / vec2(chart);
    float depth = fetch(bed, ivec2(middle * vec2(textureSize(bed, 0)))).x;
    float share = length_share(max(depth, grid.w));
    cell.x *= max(share, losses.z) * max(share, losses.z);
    cell.y += losses.w * max(1.0 - share / losses.z, 0.0) + 1.5 * float(depth < 0.0);
  }
  return vec4(cell, 0.0, 0.0);
}
