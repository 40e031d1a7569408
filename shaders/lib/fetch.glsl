// Reads that stay inside a field. One outside it crashes some Vulkan drivers.

vec4 fetch(sampler2D map, ivec2 at) {
  return texelFetch(map, clamp(at, ivec2(0), textureSize(map, 0) - 1), 0);
}

bool is_inside(sampler2D map, ivec2 at) {
  ivec2 margin = min(at, textureSize(map, 0) - 1 - at);
  return min(margin.x, margin.y) >= 0;
}

// The first channel of four texels, from `low` on: left then right, in the lower row and then the upper.
// Those outside the field repeat its edge. Software drivers do this faster than one texelFetch.
#define FETCH_FOUR(map, low) textureGather(map, vec2((low) + 1) / vec2(textureSize(map, 0))).wzxy

// The products of two weights along x and two along y, in that order.
vec4 four_weights(vec2 along_x, vec2 along_y) {
  return along_x.xyxy * along_y.xxyy;
}

// Blends four texels. Whole coordinates are their centres.
vec4 fetch_bilinear(sampler2D map, vec2 at) {
  ivec2 low = ivec2(floor(at));
  vec2 share = at - floor(at);
  return mix(mix(fetch(map, low), fetch(map, low + ivec2(1, 0)), share.x),
             mix(fetch(map, low + ivec2(0, 1)), fetch(map, low + ivec2(1, 1)), share.x), share.y);
}
