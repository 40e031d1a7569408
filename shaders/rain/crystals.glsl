// Lays a film of ice between the ferns, and rime along the outline. crystals.py describes the result.
//@ field drawn  // see strokes.glsl
//@ field cells  // when the film comes, and the cells to the nearest fern and to the outline
//@ stage fragment
#include "lib/fetch.glsl"
#include "lib/noise.glsl"

vec4 texel_value(ivec2 at) {
  vec2 count = vec2(textureSize(cells, 0));
  vec2 place = (vec2(at) + 0.5) / vec2(textureSize(drawn, 0)) * count;
  vec3 near = fetch_bilinear(cells, place - 0.5).xyz;
  vec4 ferns = texelFetch(drawn, at, 0);
  vec2 grain = hash_cell(ivec3(at, 0));
  vec2 clumps = value_noise(off_grid(vec3(place / 0.9, 0.0)));
  vec2 broad = value_noise(off_grid(vec3(place / 37.0, 0.0)));

  float inset = near.z * (1.0 + 0.45 * broad.x) + 2.0 * clumps.y;
  float rime = exp(-max(inset, 0.0) / 14.0);
  float film = (0.05 * exp(-near.y / 2.5) + 0.04) * (1.0 + 0.6 * broad.y + 0.5 * clumps.y);
  float thickness = (1.0 - exp(-0.85 * ferns.z)) * (1.0 + 0.5 * clumps.x) * (1.0 - 0.6 * rime) + film;
  thickness = thickness * (1.0 + 0.35 * grain.x) + rime * (0.75 + 0.3 * clumps.x + 0.28 * grain.x);
  vec2 slope = ferns.xy / (0.35 + ferns.z) + (0.25 + 0.5 * rime) * (0.6 * grain + clumps);

  float time = mix(near.x + 0.012, min(ferns.w / max(ferns.z, 1e-6), near.x + 0.012), smoothstep(0.0, 0.03, ferns.z));
  time -= 0.4 * time * pow(0.5 + 0.5 * grain.y, 3.0) * (1.0 - smoothstep(0.0, 0.03, ferns.z));  // A fine dust comes first.
  time = min(time, max(inset, 0.0) * max(inset, 0.0) / 3000.0 + 0.01 * grain.y);
  // Rounded values take less of the file.
  vec4 steps = vec4(16.0, 16.0, 64.0, 512.0);
  return floor(vec4(slope, thickness, 0.01 + 0.95 * clamp(time, 0.0, 1.0)) * steps + 0.5) / steps;
}
