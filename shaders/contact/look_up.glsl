// Lowers each texel's gap to the underside of the bodies in one capture.
//@ field previous
//@ field places
//@ field normals
//@ field bottoms
//@ field tops
//@ const vec4 view_x  // rows that take a position to the capture's pixels and height
//@ const vec4 view_y
//@ const vec4 view_z
//@ const vec4 bounds  // the pixels in use; the least and the greatest gap
//@ const vec4 kind    // four numbers in one, as Blender warns of too many constants
//@ stage fragment
#include "lib/fetch.glsl"

// A floor that lies level with the surface is not standing on it.
#define FLUSH 2e-4

vec4 texel_value(ivec2 at) {
  vec2 window = bounds.xy;
  vec2 limits = bounds.zw;
  float layer = kind.x;  // the height up to which outlines are blended apart from what is above
  float lift = kind.y;   // metres along the view for a metre of gap, or 0 to follow the normals
  float land = kind.z;   // 1 if a single sheet is solid underneath
  float pane = kind.w;   // the thickness of glass that bodies touch from behind too, or negative
  vec4 so_far = texelFetch(previous, at, 0);
  vec4 place = texelFetch(places, at, 0);
  vec4 point = vec4(place.xyz, 1.0);
  vec2 pixel = vec2(dot(view_x, point), dot(view_y, point));
  if (place.w == 0.0 || min(pixel.x, pixel.y) < 0.0 || pixel.x > window.x || pixel.y > window.y) {
    return so_far;
  }
  float rise = lift > 0.0 ? lift : dot(texelFetch(normals, at, 0).xyz, view_z.xyz);
  if (rise < 0.2) {
    return so_far;
  }

  // Each pixel is clamped before it is blended, or an outline would blend with infinity.
  float level = dot(view_z, point);
  vec2 share = fract(pixel - 0.5);
  vec2 room = vec2(0.0);
  for (int i = 0; i < 4; i++) {
    ivec2 way = ivec2(i % 2, i / 2);
    ivec2 tap = ivec2(floor(pixel - 0.5)) + way;
    float top = fetch(tops, tap).x;
    if (top > level + FLUSH || pane >= 0.0) {
      float bottom = fetch(bottoms, tap).x;
      vec2 weight = mix(1.0 - share, share, vec2(way));
      bool sheet = land > 0.0 && top - bottom < FLUSH;
      float gap = sheet ? limits.x : clamp((bottom - level) / rise, limits.x, limits.y);
      if (pane >= 0.0) {
        gap = max(gap, min((level - top) / rise - pane, limits.y));
      }
      room += weight.x * weight.y * max(vec2(limits.y, layer) - gap, 0.0);
    }
  }
  return vec4(min(so_far.x, room.y > 0.0 ? layer - room.y : limits.y - room.x));
}
