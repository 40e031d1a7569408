// The triangles that drops walk on. glass.py describes the Table.
//@ field triangles
#include "lib/table.glsl"

#define MAX_CROSSINGS 12

vec3 normal_of(int triangle) {
  return table_entry(triangles, triangle, 6).xyz;
}

vec3 weights_on(int triangle, vec3 place) {
  vec3 offset = place - table_entry(triangles, triangle, 0).xyz;
  vec2 later = vec2(dot(table_entry(triangles, triangle, 3).xyz, offset),
                    dot(table_entry(triangles, triangle, 4).xyz, offset));
  return vec3(1.0 - later.x - later.y, later);
}

// The place may lie beyond the triangle.
vec2 uv_of(int triangle, vec3 place) {
  vec3 weights = weights_on(triangle, place);
  return vec2(dot(weights, table_entry(triangles, triangle, 5).xyz), dot(weights, table_entry(triangles, triangle, 7).xyz));
}

// Goes to a place a short way off. Gives whether it stopped at an edge of the glass.
bool walk(inout int triangle, inout vec3 place) {
  vec3 weights = weights_on(triangle, place);
  bool is_at_edge = false;
  for (int i = 0; i < MAX_CROSSINGS; i++) {
    float least = min(weights.x, min(weights.y, weights.z));
    if (least > -1e-6) {
      break;
    }
    int across = int(table_entry(triangles, triangle, least == weights.x ? 0 : least == weights.y ? 1 : 2).w);
    is_at_edge = across < 0;
    if (is_at_edge) {
      break;
    }
    triangle = across;
    weights = weights_on(triangle, place);
  }
  weights = max(weights, vec3(0.0));
  weights /= weights.x + weights.y + weights.z;
  vec3 first = table_entry(triangles, triangle, 0).xyz;
  place = first + weights.y * (table_entry(triangles, triangle, 1).xyz - first) +
          weights.z * (table_entry(triangles, triangle, 2).xyz - first);
  return is_at_edge;
}
