// One drop, as drops.py lays it out in four fields.
#include "lib/table.glsl"

struct Drop {
  vec3 place;
  int triangle;
  vec3 tail;
  float volume;
  vec3 shed;
  float stride;
  bool may_merge;
  float id;
  float parent;
  float age;
  float speed;
  float pause;
};

Drop unpacked(vec4 first, vec4 second, vec4 third, vec4 fourth) {
  Drop drop;
  drop.place = first.xyz;
  drop.triangle = int(first.w);
  drop.tail = second.xyz;
  drop.volume = second.w;
  drop.shed = third.xyz;
  drop.stride = abs(third.w);
  drop.may_merge = third.w < 0.0;
  drop.id = fourth.x;
  drop.parent = fourth.y;
  drop.age = fourth.z;
  drop.speed = max(fourth.w, 0.0);
  drop.pause = max(-fourth.w, 0.0);
  return drop;
}

float radius_of(float volume, float unit_cap) {
  return 0.001 * pow(max(volume * 1e9 / unit_cap, 1e-18), 1.0 / 3.0);
}

vec3 unit(vec3 vector) {
  return vector / max(length(vector), 1e-20);
}
