// For each drop: the highest in rank of the active drops that would swallow it, and one that it would swallow.
//@ field starts
//@ depth marks
//@ const float cap_volume
//@ const int count
//@ image RGBA32F partners
//@ image RGBA32F gains  // which it clears, for gain.glsl
#include "rain/meeting.glsl"
#include "rain/glass.glsl"

#define LOOKS 7

float rank_of(int row, Drop drop) {
  return drop.volume * 1e9 + 1000.0 * table_entry(runs, row, 0).w;
}

// A running drop does not take back the trail that it is laying.
bool is_trail_of(Drop bead, Drop head) {
  return bead.parent == head.id && bead.age < 2.0;
}

void main() {
  int row = min(int(gl_GlobalInvocationID.x), count - 1);
  Drop drop = drop_at(row);
  float radius = radius_of(drop.volume, cap_volume);
  vec3 normal = normal_of(drop.triangle);
  vec3 aside = unit(cross(normal, vec3(0.48, 0.6, 0.64))) * (0.8 * radius);
  ivec2 size = textureSize(marks, 0);
  vec2 middle = uv_of(drop.triangle, drop.place) * vec2(size);
  vec2 across = uv_of(drop.triangle, drop.place + aside) * vec2(size) - middle;
  vec2 along = uv_of(drop.triangle, drop.place + cross(normal, aside)) * vec2(size) - middle;
  int looks = drop.volume <= 0.0 ? 0 : radius > 0.001 ? LOOKS : 1;
  float own = rank_of(row, drop);
  float highest = own;
  vec4 chosen = vec4(-1.0);
  for (int i = 0; i < looks; i++) {
    vec2 cell = i == 0 ? middle : middle + across * cos(1.0472 * float(i)) + along * sin(1.0472 * float(i));
    int other_row = row_of(texelFetch(marks, clamp(ivec2(cell), ivec2(0), size - 1), 0).x);
    if (other_row < 0 || other_row == row) {
      continue;
    }
    Drop other = drop_at(other_row);
    vec3 back = table_entry(starts, other_row, 0).xyz - other.place;
    vec3 offset = drop.place - other.place;
    offset -= back * clamp(dot(offset, back) / max(dot(back, back), 1e-20), 0.0, 1.0);
    if (length(offset) > MERGE_DISTANCE * (radius + radius_of(other.volume, cap_volume)) || is_trail_of(drop, other) ||
        is_trail_of(other, drop)) {
      continue;
    }
    float rank = rank_of(other_row, other);
    if (rank < own || (rank == own && other_row > row)) {
      chosen.y = float(other_row);
    } else if (rank >= highest) {
      highest = rank;
      chosen.x = float(other_row);
    }
  }
  imageStore(partners, table_texel(row, 0, 1), chosen);
  imageStore(gains, table_texel(row, 0, 1), vec4(0.0));
}
