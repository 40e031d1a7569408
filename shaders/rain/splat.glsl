// Adds each drop's pull to the texels round it. Distances are taken in space, so seams do not show.
//@ field rest
//@ field blobs          // a Table of painter.py's blobs, each drawn as two triangles
//@ const vec4 rect       // the island, in texels
//@ const vec4 to_x       // rows that take a place to texels on it
//@ const vec4 to_y
//@ const vec4 sizes      // a texel's side; the texels by which those rows can miss; a blob's reach in radii
//@ varying float strand  // 1 for a length of trail, which runs into the next with no joint
//@ varying vec4 centre   // place and radius
//@ varying vec4 along    // the way downhill, and how much the drop sags that way
//@ varying vec4 across   // the other tangent, and dryness
//@ varying vec4 tail     // the way to the tail's end, and the radius there as a share
//@ varying vec4 lobes
//@ out offsets           // weighted: the offset from the centre in radii, and 1
//@ out sums              // the pull; then weighted: radius and dryness

//@ stage vertex
#include "lib/table.glsl"

void main() {
  int number = first_number + int(numbers.x);
  vec4 facing = entry(blobs, number >> 1, 1);
  vec4 hang = entry(blobs, number >> 1, 3);
  vec4 disc = entry(blobs, number >> 1, 0);
  vec4 trail = entry(blobs, number >> 1, 2);
  vec3 down = length(hang.xyz) > 1e-3 ? hang.xyz : cross(facing.xyz, vec3(0.48, 0.6, 0.64));
  down /= max(length(down), 1e-30);
  centre = disc;
  along = vec4(down, length(hang.xyz));
  across = vec4(cross(facing.xyz, down), hang.w);
  tail = trail;
  lobes = entry(blobs, number >> 1, 4);
  strand = facing.w;

  vec4 middle = vec4(disc.xyz + 0.5 * trail.xyz, 1.0);
  vec2 run = vec2(dot(to_x.xyz, trail.xyz), dot(to_y.xyz, trail.xyz));
  vec2 reach = disc.w * sizes.z / sizes.x + 0.5 * abs(run) + sizes.y + 0.5;
  vec2 way = vec2(numbers.y == 1.0 ? 1.0 : -1.0, numbers.y == 2.0 ? 1.0 : -1.0) * float(1 - 2 * (number & 1));
  vec2 corner = vec2(dot(to_x, middle), dot(to_y, middle)) + way * reach * float(disc.w > 0.5 * sizes.x);
  gl_Position = vec4(clamp(corner, rect.xy, rect.zw) / vec2(textureSize(rest, 0)) * 2.0 - 1.0, 0.0, 1.0);
}

//@ stage fragment
#include "lib/fetch.glsl"
#include "rain/drop.glsl"

void main() {
  vec4 place = fetch(rest, ivec2(gl_FragCoord.xy));
  vec3 offset = place.xyz - centre.xyz;
  // The nearest of the discs that shrink along the tail. Looking a little ahead rounds the shoulder.
  float tail2 = max(dot(tail.xyz, tail.xyz), 1e-14);
  float level = dot(offset, tail.xyz) / tail2;
  float lean = 0.6 * centre.w * (1.0 - tail.w) * length(offset - tail.xyz * level);
  float back = clamp(level - lean / tail2, 0.0, 1.0);
  float long_by = sqrt(tail2) / centre.w;
  float narrowing = smoothstep(-0.15, 0.75, back) * 1.08 - 0.08;
  float radius = centre.w * mix(1.0, tail.w, narrowing * min(long_by, 1.0));
  // Lengths of thread fade into each other, by shares that add up to 1.
  float share = smoothstep(-1.8, 1.8, level * long_by) - smoothstep(-1.8, 1.8, (level - 1.0) * long_by);
  share = mix(1.0, share, strand) * (1.0 - smoothstep(1.5, 1.9, abs(level - back) * long_by) * min(4.0 * strand, 1.0));
  offset = (offset - mix(back, level, strand) * tail.xyz) / radius;
  vec2 planar = vec2(dot(offset, along.xyz), dot(offset, across.xyz));
  vec2 way = planar / max(length(planar), 1e-6);
  vec2 twice = vec2(way.x * way.x - way.y * way.y, 2.0 * way.x * way.y);
  vec2 thrice = vec2(twice.x * way.x - twice.y * way.y, twice.x * way.y + twice.y * way.x);
  // A hanging drop is a little long, and is widest and steepest below its middle.
  float sag = along.w * (0.07 * twice.x - 0.05 * thrice.x);
  offset /= 1.0 + sag + dot(lobes, vec4(twice, thrice));

  float dryness = across.w;
  float pull = exp(JOIN * (1.0 - dot(offset, offset))) * (1.0 - smoothstep(0.7, 1.0, dryness));
  pull *= share * step(0.25, place.w);
  if (pull < 1e-4) {
    discard;
  }
  // The larger and the wetter of two joined drops gives them their shape.
  float weight = pull * pow(1000.0 * radius * (1.01 - dryness), 2.0);
  offsets = weight * vec4(offset * (1.0 + 0.25 * along.w * way.x), 1.0);
  sums = vec4(pull, weight * radius, weight * dryness, 0.0);
}
