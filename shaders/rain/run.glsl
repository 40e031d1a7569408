// One step of each drop by itself: it dries, and if it outweighs its grip it runs and sheds beads.
// It reports its count of beads, the water that dried and that fell off, and whether it ran.
// With IS_BEAD it fills the rows of those beads in place of all that, each by running its drop again as far as that.
//@ field drivers  // a Table: the acceleration at a triangle's corners, then the wind. One row may serve all
//@ field dirt     // a Table of sine waves in space: wave vector and phase
//@ field wetted   // over the chart: when a drop last ran there
//@ field movers   // with IS_BEAD: see gather.glsl
//@ const vec4 clock   // the step's seconds, the time, the drying time, and how far drops wander
//@ const vec4 cap     // a drop of radius 1: its volume, grip and drag; and the volume at which an edge drips
//@ const ivec4 counts // of drops or beads, and of drivers; the last id so far; a seed for this step
//@ const int first_bead  // among the movers
//@ image RGBA32F runs
//@ fixed IS_BEAD
#include "lib/complex.glsl"
#include "rain/write_drops.glsl"
#include "rain/read_drops.glsl"
#include "rain/glass.glsl"
#include "lib/fetch.glsl"
#include "lib/noise.glsl"

#define DENSITY 998.0
#define TENSION 0.0728
#define FRICTION 0.11   // N for a metre of width and a metre a second: about 100 times water's viscosity
#define MAX_SPEED 0.9
#define STEP 0.002      // m that a drop moves before the forces on it are worked out again
#define MAX_STEPS 16
#define MIN_GRIP 0.85   // of a drop's grip: even the cleanest glass holds a resting drop with more
#define MIN_SHED_RADIUS 0.0007  // In a gale, beads would run and shed beads without end.
#define STRIDES vec2(0.002, 0.006)  // m between the beads of a trail
#define CATCH_EVERY 0.012  // m between stops, for a drop that barely outweighs its grip
#define WET_TIME 12.0
#define SETTLING 0.12   // s in which a tail draws in

vec2 random_pair(float id, int number) {
  return 0.5 + 0.49999 * hash_cell(ivec3(int(id), number, counts.w));
}

vec3 driver_at(Drop drop, int first) {
  int row = min(drop.triangle, counts.y - 1);
  vec3 weights = counts.y > 1 ? weights_on(drop.triangle, drop.place) : vec3(1.0, 0.0, 0.0);
  return weights.x * table_entry(drivers, row, first).xyz + weights.y * table_entry(drivers, row, first + 1).xyz +
         weights.z * table_entry(drivers, row, first + 2).xyz;
}

// From about -1 to 1: how it holds a drop, and how it turns one.
vec2 dirt_at(vec3 place) {
  vec2 total = vec2(0.0);
  for (int i = 0; i < 9; i++) {
    vec4 wave = table_entry(dirt, i, 0);
    total += vec2(cos_sin(dot(wave.xyz, place) + wave.w).y, cos_sin(dot(wave.zyx, place) + wave.w).y);
  }
  return total / 3.5;
}

float wetness_at(int triangle, vec3 place) {
  return exp((fetch(wetted, ivec2(uv_of(triangle, place) * vec2(textureSize(wetted, 0)))).x - clock.y) / WET_TIME);
}

vec3 push_on(Drop drop, float radius, vec3 acceleration, vec3 air) {
  vec3 normal = normal_of(drop.triangle);
  air -= normal * dot(air, normal);
  return DENSITY * drop.volume * (acceleration - normal * dot(acceleration, normal)) +
         cap.z * radius * radius * length(air) * air;
}

// One short step. Gives whether the drop fell off an edge.
bool run_on(inout Drop drop, inout float time, float radius, vec3 push, float grip, float turn, int number) {
  vec2 chance = random_pair(drop.id, 3 * number);
  float ratio = length(push) / grip;
  float speed = MAX_SPEED * tanh(min((length(push) - grip) / (FRICTION * 2.0 * radius * MAX_SPEED), 9.0)) + 0.02;
  float spent = min(time, max(STEP / speed, time / float(MAX_STEPS - number)));
  float travel = speed * spent;
  time -= spent;

  // It turns towards wetter glass. One that is driven hard runs straighter.
  vec3 ahead = unit(push);
  vec3 aside = cross(normal_of(drop.triangle), ahead);
  vec3 front = drop.place + ahead * (radius + STEP);
  float wetter = wetness_at(drop.triangle, front + aside * 0.8 * radius) - wetness_at(drop.triangle, front - aside * 0.8 * radius);
  vec3 direction = unit(ahead + aside * (1.1 * clock.w * turn + 0.6 * wetter) / sqrt(ratio));
  vec3 start = drop.place;
  drop.place += direction * travel;
  bool is_at_edge = walk(drop.triangle, drop.place);
  drop.shed += start - drop.place;

  vec3 tail = drop.parent == 0.0 ? drop.tail : vec3(0.0);
  vec3 trailing = unit(unit(drop.shed) - direction) * radius * (1.3 + 2.2 * min(speed / 0.12, 1.0));
  drop.tail = mix(tail, trailing, vec3(min(travel / radius, 1.0)));
  drop.parent = 0.0;

  // An edge holds far more than a face does, unless a wind tears the drop off.
  bool hangs = is_at_edge && drop.volume < cap.w && length(push) < DENSITY * 9.81 * cap.w;
  bool is_caught = hangs || chance.x < travel / CATCH_EVERY * exp(4.0 - 4.0 * ratio);
  drop.pause = is_caught ? -(hangs ? 2.0 : 0.25) * log(chance.y) : 0.0;
  drop.speed = is_caught ? 0.0 : speed;
  return is_at_edge && !hangs;
}

// Each piece of trail starts as a thread back to the last. A faster drop pulls out a thicker film.
Drop shed_bead(inout Drop drop, float radius, float time, int number) {
  vec2 chance = random_pair(drop.id, 3 * number + 1);
  float spread = exp(0.2 + 0.6 * sqrt(-2.0 * log(chance.x)) * cos_sin(TAU * chance.y).x);
  Drop bead = drop;
  bead.volume = min((0.003 + 0.1 * drop.speed) * radius * radius * spread * length(drop.shed), 0.2 * drop.volume);
  bead.parent = drop.id;
  bead.tail = drop.shed;
  bead.shed = vec3(0.0);
  bead.stride = 2.0 * radius;  // paths.glsl reads the trail's width from it.
  bead.may_merge = false;
  bead.age = time;
  bead.speed = 0.0;
  bead.pause = 0.0;
  drop.volume -= bead.volume;
  drop.shed = vec3(0.0);
  drop.stride = mix(STRIDES.x, STRIDES.y, random_pair(drop.id, 3 * number + 2).x);
  return bead;
}

// A drop evaporates in proportion to its radius. A tail draws in, but catches before the drop is round.
float rest(inout Drop drop) {
  float side = 1000.0 * radius_of(drop.volume, 1.0);
  float area = max(1.0 - clock.x / clock.z / (side * side), 0.0);
  float before = drop.volume;
  drop.volume *= area * sqrt(area);
  drop.age += clock.x;
  drop.pause = max(drop.pause - clock.x, 0.0);
  float stays = 0.7 * radius_of(drop.volume, cap.x) / max(length(drop.tail), 1e-20);
  if (stays < 0.9 && drop.parent == 0.0 && drop.speed == 0.0) {
    drop.tail *= mix(stays, 1.0, exp(-clock.x / SETTLING));
  }
  return before - drop.volume;
}

void main() {
  int own = min(int(gl_GlobalInvocationID.x), counts.x - 1);
  ivec3 mover = IS_BEAD == 1 ? ivec3(table_entry(movers, first_bead + own, 0).xyz) : ivec3(own, own, -1);
  Drop drop = drop_at(mover.y);
  vec4 reported = vec4(0.0, rest(drop), 0.0, 0.0);
  vec3 acceleration = driver_at(drop, 0);
  vec3 air = driver_at(drop, 3);
  float radius = radius_of(drop.volume, cap.x);
  bool falls = DENSITY * drop.volume * dot(acceleration, normal_of(drop.triangle)) > 2.2 * radius * TENSION;
  bool may_run = drop.speed > 0.0 || length(push_on(drop, radius, acceleration, air)) > MIN_GRIP * cap.y * radius;
  float time = may_run && !falls && drop.pause == 0.0 ? clock.x : 0.0;
  for (int number = 0; number < MAX_STEPS && time > 1e-7; number++) {
    radius = radius_of(drop.volume, cap.x);
    vec3 push = push_on(drop, radius, acceleration, air);
    vec2 dirtiness = dirt_at(drop.place);
    // Once a drop moves, wet glass ahead of it holds it less.
    float wet = drop.speed > 0.0 ? wetness_at(drop.triangle, drop.place + unit(push) * radius) : 0.0;
    float grip = cap.y * radius * (1.0 + 0.08 * clamp(dirtiness.x, -1.0, 1.0) - 0.3 * wet);
    if (length(push) <= grip) {
      drop.speed = 0.0;
      break;
    }
    reported.w = 1.0;
    falls = run_on(drop, time, radius, push, grip, dirtiness.y, number);
    if (length(drop.shed) > drop.stride && radius > MIN_SHED_RADIUS) {
      Drop bead = shed_bead(drop, radius, time, number);
      reported.x += 1.0;
      if (int(reported.x) == mover.z) {
        drop = bead;
        drop.id = float(((counts.z + own) & 0x7FFFFF) + 1);
        falls = false;
        break;
      }
    }
    time = falls || drop.speed == 0.0 ? 0.0 : time;
  }
  reported.z = falls ? drop.volume : 0.0;
  drop.volume -= reported.z;
  write_drop(mover.x, drop);
  if (IS_BEAD == 0) {
    imageStore(runs, table_texel(own, 0, 1), reported);
  }
}
