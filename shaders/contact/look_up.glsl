// Lowers each texel's gap to the underside of the bodies in one capture.
//@ field previous
//@ field places
//@ field normals
//@ depth bottoms
//@ depth tops
//@ const vec4 view_x   // rows that take a position to the capture's pixels and height
//@ const vec4 view_y
//@ const vec4 view_z
//@ const vec4 bounds   // the pixels in use; the least and the greatest gap
//@ const vec4 heights  // of the bottoms and of the tops: that at depth 0, and the way to depth 1
//@ const vec3 sizes    // three numbers in one, as Blender warns of too many constants
//@ fixed IS_FIRST      // whether there is no previous gap
//@ fixed HAS_TOPS      // without them, all bodies are above the surface
//@ fixed HAS_LIFT      // without it, gaps follow the normals
//@ fixed IS_LAND       // whether a single sheet is solid underneath
//@ fixed IS_PANE       // whether bodies touch from behind too
//@ stage fragment

// A floor that lies level with the surface is not standing on it.
#define FLUSH (2e-4 - 4e-7 * heights.w)

vec4 texel_value(ivec2 at) {
  vec2 window = bounds.xy;
  vec2 limits = bounds.zw;
  float layer = sizes.x;  // the height up to which outlines are blended apart from what is above
  float lift = sizes.y;   // metres along the view for a metre of gap
  float pane = sizes.z;   // the glass's thickness
  float so_far = IS_FIRST == 1 ? limits.y : texelFetch(previous, at, 0).x;
  vec4 place = texelFetch(places, at, 0);
  vec4 point = vec4(place.xyz, 1.0);
  vec2 pixel = vec2(dot(view_x, point), dot(view_y, point));
  float rise = HAS_LIFT == 1 ? lift : dot(texelFetch(normals, at, 0).xyz, view_z.xyz);
  if (place.w == 0.0 || min(pixel.x, pixel.y) < 0.0 || pixel.x > window.x || pixel.y > window.y || rise < 0.2) {
    return vec4(so_far);
  }

  // Each pixel is clamped before it is blended, or an outline would blend with infinity.
  float level = dot(view_z, point);
  float per_rise = 1.0 / rise;
  vec2 share = fract(pixel - 0.5);
  vec2 room = vec2(0.0);
  for (int i = 0; i < 4; i++) {
    ivec2 way = ivec2(i % 2, i / 2);
    ivec2 tap = clamp(ivec2(floor(pixel - 0.5)) + way, ivec2(0), textureSize(bottoms, 0) - 1);
    float from_below = texelFetch(bottoms, tap, 0).x;
    float from_above = HAS_TOPS == 1 ? texelFetch(tops, tap, 0).x : 0.0;
    float bottom = heights.x + from_below * heights.y;
    float top = HAS_TOPS == 1 ? heights.z + from_above * heights.w : 1e9;
    bool is_sheet = IS_LAND == 1 && top - bottom < FLUSH;
    float gap = is_sheet ? limits.x : clamp((bottom - level) * per_rise, limits.x, limits.y);
    if (IS_PANE == 1) {
      gap = max(gap, min((level - top) * per_rise - pane, limits.y));
    }
    bool counts = max(from_below, from_above) < 1.0 && (top > level + FLUSH || IS_PANE == 1);
    vec2 weight = mix(1.0 - share, share, vec2(way));
    room += float(counts) * weight.x * weight.y * max(vec2(limits.y, layer) - gap, 0.0);
  }
  return vec4(min(so_far, room.y > 0.0 ? layer - room.y : limits.y - room.x));
}
