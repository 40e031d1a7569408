// Sums the blobs round a texel as metaballs. Distances are taken in space, so seams do not show.
//@ field rest
//@ field blobs  // a Table of painter.py's blobs
#include "lib/bins.glsl"

// A blob's density at d radii from its centre is exp(FALLOFF * (1 - d * d)). Water lies where the densities
// sum to over 1. That is a soft minimum of d, so drops that meet grow a neck. Lower values join sooner.
#define FALLOFF 3.2

// Gives the blob's density at a place, then its radius, its dryness and its rank, each times its weight.
vec4 metaball(int index, vec3 place, out vec4 offsets) {
  vec4 centre = table_entry(blobs, index, 0);
  vec4 facing = table_entry(blobs, index, 1);
  vec4 tail = table_entry(blobs, index, 2);
  vec4 sag_dryness = table_entry(blobs, index, 3);
  vec4 lobes = table_entry(blobs, index, 4);
  float strand = facing.w;
  float sagging = length(sag_dryness.xyz);
  vec3 down = sagging > 1e-3 ? sag_dryness.xyz : cross(facing.xyz, vec3(0.48, 0.6, 0.64));
  down /= max(length(down), 1e-30);

  vec3 offset = place - centre.xyz;
  // The nearest of the discs that shrink along the tail. Looking a little ahead rounds the shoulder.
  float tail2 = max(dot(tail.xyz, tail.xyz), 1e-14);
  float level = dot(offset, tail.xyz) / tail2;
  float lean = 0.6 * centre.w * (1.0 - tail.w) * length(offset - tail.xyz * level);
  float back = clamp(level - lean / tail2, 0.0, 1.0);
  float tail_radii = sqrt(tail2) / centre.w;
  float narrowing = smoothstep(-0.15, 0.75, back) * 1.08 - 0.08;
  float radius = centre.w * mix(1.0, tail.w, narrowing * min(tail_radii, 1.0));
  // Lengths of thread fade into each other, by shares that add up to 1.
  float share = smoothstep(-1.8, 1.8, level * tail_radii) - smoothstep(-1.8, 1.8, (level - 1.0) * tail_radii);
  share = mix(1.0, share, strand) * (1.0 - smoothstep(1.5, 1.9, abs(level - back) * tail_radii) * min(4.0 * strand, 1.0));
  offset = (offset - mix(back, level, strand) * tail.xyz) / radius;
  vec2 planar = vec2(dot(offset, down), dot(offset, cross(facing.xyz, down)));
  vec2 direction = planar / max(length(planar), 1e-6);
  vec2 twice = vec2(direction.x * direction.x - direction.y * direction.y, 2.0 * direction.x * direction.y);
  vec2 thrice = vec2(twice.x * direction.x - twice.y * direction.y, twice.x * direction.y + twice.y * direction.x);
  // A hanging drop is a little long, and is widest and steepest below its middle.
  float sag = sagging * (0.07 * twice.x - 0.05 * thrice.x);
  offset /= 1.0 + sag + dot(lobes, vec4(twice, thrice));

  float dryness = sag_dryness.w;
  float density = exp(FALLOFF * (1.0 - dot(offset, offset))) * (1.0 - smoothstep(0.7, 1.0, dryness));
  density *= share;
  // The larger and the wetter of two joined drops gives them their shape.
  float size = 1000.0 * radius * (1.01 - dryness);
  float weight = density * size * size;
  offsets = weight * vec4(offset * (1.0 + 0.25 * sagging * direction.x), 1.0);
  // It keeps its rank for life. On glass that is getting wet, those of low rank show first.
  float rank = mix(abs(lobes.x) / (abs(lobes.x) + abs(lobes.y) + 1e-20), 1.0, 0.6 * min(sagging * sagging, 1.0));
  return vec4(density, weight * vec3(radius, dryness, rank));
}

// Sums `metaball` over the blobs. `offsets` gets the weighted sum of offsets from their centres, in radii,
// and the total weight.
vec4 sum_metaballs(ivec2 at, out vec4 offsets) {
  vec4 place = texelFetch(rest, at, 0);
  int slot = place.w > 0.25 ? first_slot(tile_at(at)) : bins.z;
  int index = next_item(slot, at);
  vec4 sums = vec4(0.0);
  offsets = vec4(0.0);
  // The test comes last, as a software driver would otherwise run the body once more.
  do {
    if (index >= 0) {
      vec4 offset;
      sums += metaball(max(index, 0), place.xyz, offset);
      offsets += offset;
      index = next_item(slot, at);
    }
  } while (index >= 0);
  return sums;
}
