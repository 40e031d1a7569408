// Gives each drop the shape in which it is painted: a Table of painter.py's blobs.
// What changes slowly does so in small steps, so that most of the map is the same from frame to frame.
//@ field drivers       // see run.glsl
//@ const ivec2 counts  // of the drops, and of the drivers
//@ const vec4 sizes    // see the first lines of main
//@ const float shutter // seconds of motion that a running drop is drawn out by
//@ image RGBA32F blobs
#include "lib/noise.glsl"
#include "rain/read_drops.glsl"
#include "rain/glass.glsl"

#define RADIUS_STEP 0.00008  // m
#define SPREADING 0.05  // s that a drop takes to spread when it lands
#define BREAKING 0.45   // s in which a trail breaks into beads
#define THREAD_LASTS vec2(0.6, 1.5)  // s until a trail has broken up: the least and the most

// A number from 0 to 1 that a drop keeps for life.
float random_of(float id) {
  return float(uint(id) * 0x9E3779B9u) / 4294967296.0;
}

void main() {
  float scale = sizes.x;     // of everything
  float texel = sizes.y;
  float unit_cap = sizes.z;  // the volume of a drop of radius 1
  float holding_radius = sizes.w;   // the radius of the largest drop that an upright pane holds
  int row = min(int(gl_GlobalInvocationID.x), counts.x - 1);
  Drop drop = drop_at(row);
  vec3 place = drop.place;
  float radius = max(round(radius_of(drop.volume, unit_cap) / RADIUS_STEP), 0.5) * RADIUS_STEP;
  float age = drop.age;
  float running = min(drop.speed / 0.05, 1.0);
  float id = drop.id;
  float parent = drop.parent;
  vec3 normal = normal_of(drop.triangle);
  vec3 acceleration = 0.981 * round(table_entry(drivers, min(drop.triangle, counts.y - 1), 0).xyz / 0.981);
  vec3 tail = drop.tail + unit(drop.tail) * drop.speed * shutter;
  float smear = drop.speed * shutter / (drop.speed * shutter + 2.0 * radius);

  float is_trail = float(parent > 0.0);
  float relative_size = min(radius / holding_radius, 1.3);
  float thread_time = mix(THREAD_LASTS.x, THREAD_LASTS.y, 0.8 * random_of(parent) + 0.2 * random_of(id));
  float strand = is_trail * clamp((thread_time - age) / BREAKING, 0.0, 1.0);
  // A thread first swells into a string of beads, and then each draws up towards its middle.
  float beading = is_trail * (1.0 - min(strand / 0.7, 1.0));
  float spread = 1.0 - 0.45 * max(exp(-min(age / SPREADING, 30.0)) - 0.02, 0.0) * (1.0 - is_trail);
  float size = radius * spread * (1.0 - 0.22 * running * relative_size) * scale;
  vec3 down = (acceleration - normal * dot(acceleration, normal)) / 9.81;

  // Under a texel wide, a thread would flicker in and out between texels.
  float drawn = mix(size, max(0.62 * size, 0.9 * texel), strand);
  float taper = mix(mix(0.6 - 0.3 * running, 0.9, smear), 0.55 + 0.45 * strand * strand, is_trail);
  vec4 lobes = vec4(hash_cell(ivec3(int(id), 0, 0)), 0.6 * hash_cell(ivec3(int(id), 1, 0)));
  imageStore(blobs, table_texel(row, 0, 5), vec4((place + tail * 0.4 * beading) * scale, drawn));
  imageStore(blobs, table_texel(row, 1, 5), vec4(normal, max(strand - 0.5, 0.0) * 2.0));
  imageStore(blobs, table_texel(row, 2, 5), vec4(tail * (1.0 - 0.92 * beading) * scale, taper));
  imageStore(blobs, table_texel(row, 3, 5), vec4(down * relative_size * (1.0 - strand) / max(length(down), 1.0), 0.0));
  imageStore(blobs, table_texel(row, 4, 5), lobes * 0.1 * relative_size * (1.0 - 0.7 * running) * (1.001 - strand));
}
