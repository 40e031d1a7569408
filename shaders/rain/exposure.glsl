// How much rain reaches each place of a wide surface.
//@ field normals
//@ field mask
//@ field fed             // from 0 at an island's top to 1 where enough glass lies above to feed a stream
//@ field narrow_streaks  // random values on a grid
//@ field broad_streaks
//@ const vec4 spacings   // a texel's width and height, in cells of each of those grids
//@ const vec4 upright    // the way up, and the rise of a normal above which the surface is level
//@ image RGBA32F whole  // the cover of drops, fog and droplets; then `fed`, or -1 where the surface is level
//@ stage fragment
#include "lib/fetch.glsl"

vec4 texel_value(ivec2 at) {
  float rise = dot(texelFetch(normals, at, 0).xyz, upright.xyz);
  bool is_level = rise > upright.w;
  float streaks = fetch_bilinear(narrow_streaks, vec2(at) * spacings.xy).x + fetch_bilinear(broad_streaks, vec2(at) * spacings.zw).x;
  float masked = fetch(mask, at).x;
  float exposure = masked * (is_level ? 1.0 : clamp(0.85 + streaks, 0.3, 1.0));
  float wetted = exposure * clamp(2.0 * rise + 1.3, 0.0, 1.0);  // Undersides stay dry.
  vec4 cover = vec4(wetted, masked, exposure, is_level ? -1.0 : texelFetch(fed, at, 0).x);
  imageStore(whole, at, floor(cover * 16.0 + 0.5) / 16.0);  // Its file is then far smaller.
  return vec4(exposure);
}
