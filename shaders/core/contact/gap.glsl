// Lowers each texel's gap to the underside of the bodies in one capture.
//@ loads pass_target
//@ field places
//@ field normals
//@ depth bottoms
//@ depth tops
//@ const vec4 view_x   // rows that take a position to the capture's pixels and height
//@ const vec4 view_y
//@ const vec4 view_z
//@ const vec4 bounds   // the pixels in use; the least and the greatest gap
//@ const vec4 heights  // for `bottoms`, then `tops`: the height at depth 0, and the rise to depth 1
//@ const vec3 sizes    // three numbers in one, as Blender warns of too many constants
//@ fixed IS_FIRST      // whether there is no previous gap
//@ fixed HAS_TOPS      // without them, all bodies are above the surface
//@ fixed HAS_LIFT      // without it, gaps follow the normals
//@ fixed IS_SHORE       // whether a single sheet is solid underneath
//@ fixed IS_PANE       // whether bodies touch from behind too
//@ stage fragment
#include "lib/fetch.glsl"

// A floor that lies level with the surface is not standing on it.
#define FLUSH (2e-4 - 4e-7 * heights.w)

vec4 texel_value(ivec2 at) {
  vec2 window = bounds.xy;
  vec2 limits = bounds.zw;
  float layer = sizes.x;  // outlines below this height are antialiased apart from bodies above it
  float lift = sizes.y;   // metres along the view for a metre of gap
  float pane = sizes.z;   // the glass's thickness
  float so_far = IS_FIRST == 1 ? limits.y : imageLoad(pass_target, at).x;
  vec4 place = texelFetch(places, at, 0);
  vec4 point = vec4(place.xyz, 1.0);
  vec2 pixel = vec2(dot(view_x, point), dot(view_y, point));
  float rise = HAS_LIFT == 1 ? lift : dot(texelFetch(normals, at, 0).xyz, view_z.xyz);
  if (place.w == 0.0 || min(pixel.x, pixel.y) < 0.0 || pixel.x > window.x || pixel.y > window.y || rise < 0.2) {
    return vec4(so_far);
  }

  // Each pixel is clamped before it is blended, or an outline would blend with infinity.
  float level = dot(view_z, point);
  ivec2 low = ivec2(floor(pixel - 0.5));
  vec4 from_below = FETCH_FOUR(bottoms, low);
  vec4 from_above = HAS_TOPS == 1 ? FETCH_FOUR(tops, low) : vec4(0.0);
  vec4 bottom = heights.x + from_below * heights.y;
  vec4 top = HAS_TOPS == 1 ? heights.z + from_above * heights.w : vec4(1e9);
  vec4 gaps = clamp((bottom - level) / rise, limits.x, limits.y);
  if (IS_SHORE == 1) {
    gaps = mix(vec4(limits.x), gaps, step(FLUSH, top - bottom));
  }
  if (IS_PANE == 1) {
    gaps = max(gaps, min((level - top) / rise - pane, limits.y));
  }
  vec2 share = fract(pixel - 0.5);
  vec4 weights = four_weights(vec2(1.0 - share.x, share.x), vec2(1.0 - share.y, share.y));
  weights *= (1.0 - step(1.0, max(from_below, from_above))) * (IS_PANE == 1 ? vec4(1.0) : step(level + FLUSH, top));
  vec2 overlap = vec2(dot(weights, limits.y - gaps), dot(weights, max(layer - gaps, 0.0)));
  return vec4(min(so_far, overlap.y > 0.0 ? layer - overlap.y : limits.y - overlap.x));
}
