// One step of the wave equation. The channels are the height now and before, then the spring's.
//@ field previous
//@ field sides
//@ field corners
//@ field spans
//@ field seam_links
//@ const vec2 tension  // the pull of differences in height, and of differences in speed
//@ const vec2 spring   // its next height, as multiples of its last two
//@ const float wave_decay    // the share of its height that a wave keeps in a step
//@ const float drag    // on a free edge; the right amount lets a wave run off it
//@ const float step_ratio  // this step's length over the last one's
//@ const float skewed
//@ stage fragment
#include "lib/fetch.glsl"

float strain(ivec2 at) {
  vec2 height = fetch(previous, at).xy;
  return tension.x * height.x + tension.y * step_ratio * (height.x - height.y);
}

// Four neighbours, each a quarter turn from the last.
vec4 four_neighbours(ivec2 at, ivec2 direction) {
  ivec2 turned = ivec2(-direction.y, direction.x);
  return vec4(strain(at + direction), strain(at + turned), strain(at - direction), strain(at - turned));
}

vec4 texel_value(ivec2 at) {
  vec4 here = texelFetch(previous, at, 0);
  vec2 now = here.xz;
  vec2 before = mix(now, here.yw, step_ratio);
  vec4 links = texelFetch(sides, at, 0);
  float own = tension.x * now.x + tension.y * (now.x - before.x);
  float pull = dot(links, four_neighbours(at, ivec2(1, 0)) - own);
  if (skewed > 0.0) {
    pull += dot(texelFetch(corners, at, 0), four_neighbours(at, ivec2(1, 1)) - own);
  }
  ivec2 span = ivec2(texelFetch(spans, at, 0).xy);
  int width = textureSize(seam_links, 0).x;
  for (int entry = span.x; entry < span.x + span.y; entry++) {
    vec3 seam_link = fetch(seam_links, ivec2(entry % width, entry / width)).xyz;
    pull += seam_link.z * (strain(ivec2(seam_link.xy)) - own);
  }

  vec2 coasting = wave_decay * (2.0 * now - wave_decay * before);
  float sprung = spring.x * now.y - spring.y * before.y;
  float height = coasting.x + wave_decay * pull + sprung - coasting.y;
  float edge_drag = span.y > 0 ? 0.0 : drag * dot(step(links, vec4(0.0)), vec4(1.0));
  height = (height + edge_drag * before.x) / (1.0 + edge_drag);
  return dot(links, links) > 0.0 || span.y > 0 ? vec4(height, now.x, sprung, now.y) : vec4(0.0);
}
