// Gives each drop the shape in which it is painted: a Table of painter.py's blobs.
//@ field drops    // the columns that shapes.py names, one after another
//@ field normals  // a Table, by triangle
//@ field accelerations    // a Table of the acceleration that each drop feels, or that all do
//@ const ivec2 counts  // of the drops, and of the accelerations
//@ const vec4 sizes    // see the first lines of texel_value
//@ stage fragment
#include "lib/noise.glsl"
#include "lib/table.glsl"

#define SPREADING 0.05  // s that a drop takes to spread when it lands
#define BREAKING 0.45   // s in which a trail breaks into beads
#define THREAD_LASTS vec2(0.6, 1.5)  // s until a trail has broken up: the least and the most

// A value from `drops`. `before` is how many values a drop has in the columns before the wanted one.
float value_of(int before, int index) {
  int place = before * counts.x + index;
  return texelFetch(drops, ivec2(place & 1023, place >> 10), 0).x;
}

vec3 vector_of(int before, int drop) {
  return vec3(value_of(before, 3 * drop), value_of(before, 3 * drop + 1), value_of(before, 3 * drop + 2));
}

// A number from 0 to 1 that a drop keeps for life.
float random_of(float id) {
  return float(uint(id) * 0x9E3779B9u) / 4294967296.0;
}

vec4 texel_value(ivec2 at) {
  float scale = sizes.x;     // of everything
  float texel = sizes.y;
  float unit_cap = sizes.z;  // the volume of a drop of radius 1
  float holding_radius = sizes.w;   // the radius of the largest drop that an upright pane holds
  int drop = min(at.y * 256 + at.x / 5, counts.x - 1);
  vec3 place = vector_of(0, drop);
  vec3 tail = vector_of(3, drop);
  float radius = pow(value_of(6, drop) / unit_cap, 1.0 / 3.0);
  float age = value_of(7, drop);
  float running = min(value_of(8, drop) / 0.05, 1.0);
  float id = value_of(9, drop);
  float parent = value_of(10, drop);
  vec3 normal = table_entry(normals, int(value_of(11, drop)), 0).xyz;
  vec3 acceleration = table_entry(accelerations, min(drop, counts.y - 1), 0).xyz;

  float is_trail = float(parent > 0.0);
  float relative_size = min(radius / holding_radius, 1.3);
  float thread_time = mix(THREAD_LASTS.x, THREAD_LASTS.y, 0.8 * random_of(parent) + 0.2 * random_of(id));
  float strand = is_trail * clamp((thread_time - age) / BREAKING, 0.0, 1.0);
  // A thread first swells into a string of beads, and then each draws up towards its middle.
  float beading = is_trail * (1.0 - min(strand / 0.7, 1.0));
  float spread = 1.0 - 0.45 * exp(-min(age / SPREADING, 30.0)) * (1.0 - is_trail);
  float size = radius * spread * (1.0 - 0.22 * running * relative_size) * scale;
  vec3 down = (acceleration - normal * dot(acceleration, normal)) / 9.81;

  switch (at.x % 5) {
    case 0:
      // Under a texel wide, a thread would flicker in and out between texels.
      return vec4((place + tail * 0.4 * beading) * scale, mix(size, max(0.62 * size, 0.9 * texel), strand));
    case 1:
      return vec4(normal, max(strand - 0.5, 0.0) * 2.0);
    case 2:
      return vec4(tail * (1.0 - 0.92 * beading) * scale, mix(0.6 - 0.3 * running, 0.55 + 0.45 * strand * strand, is_trail));
    case 3:
      return vec4(down * relative_size * (1.0 - strand) / max(length(down), 1.0), 0.0);
  }
  vec4 lobes = vec4(hash_cell(ivec3(int(id), 0, 0)), 0.6 * hash_cell(ivec3(int(id), 1, 0)));
  return lobes * 0.1 * relative_size * (1.0 - 0.7 * running) * (1.0 - strand);
}
