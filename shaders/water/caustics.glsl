// Refracts a grid onto the floor. A cell is as much brighter as it has become smaller.
//@ field height
//@ const vec4 light  // the way it travels, in the map's axes; and the water's index
//@ const vec2 scale  // metres in a texel, and down to the floor
//@ in vec2 corner
//@ varying vec2 entry
//@ out result

//@ stage vertex
#include "lib/fetch.glsl"

vec2 drift(vec3 normal, float depth) {
  vec3 sideways = (light.xyz - normal * dot(light.xyz, normal)) / light.w;
  vec3 bent = sideways - normal * sqrt(1.0 - dot(sideways, sideways));
  return bent.xy * depth / max(-bent.z, 0.2);
}

float height_at(vec2 at) {
  return fetch_bilinear(height, at - 0.5).x;
}

void main() {
  vec2 size = vec2(textureSize(height, 0));
  entry = corner * size;
  vec2 rise = vec2(height_at(entry + vec2(1.0, 0.0)) - height_at(entry - vec2(1.0, 0.0)),
                   height_at(entry + vec2(0.0, 1.0)) - height_at(entry - vec2(0.0, 1.0)));
  vec3 normal = normalize(vec3(-rise, 2.0 * scale.x));
  vec2 moved = drift(normal, scale.y + height_at(entry)) - drift(vec3(0.0, 0.0, 1.0), scale.y);
  // The border stays put, so that the grid still covers the map.
  moved *= step(abs(corner - 0.5), vec2(0.49999));
  gl_Position = vec4((entry + moved / scale.x) / size * 2.0 - 1.0, 0.0, 1.0);
}

//@ stage fragment
// A cell at a focus may be far smaller than the texel that it happens to light.
#define BRIGHTEST 16.0

void main() {
  vec2 across = dFdx(entry);
  vec2 up = dFdy(entry);
  result = vec4(min(abs(across.x * up.y - across.y * up.x), BRIGHTEST));
}
