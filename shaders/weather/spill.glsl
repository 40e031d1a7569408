// Lowers the water along each row or column, there and back, to what the texel before it lets it keep.
//@ field ground
//@ image R32F water
//@ loads water
//@ const ivec2 along
//@ stage fragment

void main() {
  ivec2 size = imageSize(water);
  ivec2 across = along.yx;
  int line = int(gl_GlobalInvocationID.x);
  int count = size.x * along.x + size.y * along.y;
  if (line >= size.x * across.x + size.y * across.y) {
    return;
  }
  float level = 1e30;
  for (int turn = 0; turn < 2 * count; turn++) {
    ivec2 at = across * line + along * min(turn, 2 * count - 1 - turn);
    level = min(imageLoad(water, at).x, max(texelFetch(ground, at, 0).x, level));
    imageStore(water, at, vec4(level));
  }
}
