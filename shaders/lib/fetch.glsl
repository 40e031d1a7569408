// Reads that stay inside a field. One outside it crashes some Vulkan drivers.

vec4 fetch(sampler2D map, ivec2 at) {
  return texelFetch(map, clamp(at, ivec2(0), textureSize(map, 0) - 1), 0);
}

bool is_inside(sampler2D map, ivec2 at) {
  ivec2 room = min(at, textureSize(map, 0) - 1 - at);
  return min(room.x, room.y) >= 0;
}

// Blends four texels. Whole coordinates are their centres.
vec4 fetch_between(sampler2D map, vec2 at) {
  ivec2 low = ivec2(floor(at));
  vec2 share = at - floor(at);
  return mix(mix(fetch(map, low), fetch(map, low + ivec2(1, 0)), share.x),
             mix(fetch(map, low + ivec2(0, 1)), fetch(map, low + ivec2(1, 1)), share.x), share.y);
}
