// The types and functions that a shader meets on Blender's Metal backend, as declarations for clang.
//
// Metal's language is C++, and its vectors are clang's. Unlike GLSL it never turns one kind of vector into
// another, and a call with mixed scalars may fit several overloads. Declare a function here only once it is
// known that Metal or Blender's mtl_shader_defines.msl has it.

using uint = unsigned int;
using Half = long double;  // a second kind of real number, which makes `sqrt(2)` ambiguous

namespace metal {

template <typename Scalar> struct Parts {
  using Kind = Scalar;
  static constexpr int count = 1;
};

// Several arguments are laid end to end, and only scalars among them are converted.
template <typename Vector, typename... Given> Vector construct(Given...) {
  constexpr int total = (0 + ... + Parts<Given>::count);
  static_assert(total == Parts<Vector>::count || total == 1, "wrong number of components");
  if constexpr (sizeof...(Given) > 1) {
    constexpr int foreign =
        (0 + ... + (Parts<Given>::count > 1 && !__is_same(typename Parts<Given>::Kind, typename Parts<Vector>::Kind)));
    static_assert(foreign == 0, "a vector of another kind among the components");
  }
  return Vector{};
}

}  // namespace metal

#define ORDERED(T) T abs(T); T min(T, T); T max(T, T); T clamp(T, T, T);
#define REAL(T) ORDERED(T) \
  T sign(T); T floor(T); T ceil(T); T round(T); T fract(T); T sqrt(T); T exp(T); T log(T); T pow(T, T); \
  T sin(T); T cos(T); T tanh(T); T dFdx(T); T dFdy(T); T step(T, T); T smoothstep(T, T, T); T mix(T, T, T);
#define VECTOR(Name, Scalar, n) \
  using Name = Scalar __attribute__((ext_vector_type(n))); \
  template <> struct metal::Parts<Name> { using Kind = Scalar; static constexpr int count = n; };
#define VECTORS(n) \
  VECTOR(vec##n, float, n) VECTOR(ivec##n, int, n) VECTOR(uvec##n, uint, n) \
  REAL(vec##n) ORDERED(ivec##n) ORDERED(uvec##n) \
  float dot(vec##n, vec##n); float length(vec##n); vec##n normalize(vec##n); vec##n reflect(vec##n, vec##n); \
  vec##n mod(vec##n, vec##n); bool any(ivec##n); bool all(ivec##n); \
  ivec##n lessThan(vec##n, vec##n); ivec##n lessThan(ivec##n, ivec##n); \
  ivec##n greaterThan(vec##n, vec##n); ivec##n greaterThan(ivec##n, ivec##n);

REAL(float) REAL(Half) ORDERED(int) ORDERED(uint)
VECTORS(2) VECTORS(3) VECTORS(4)
#undef ORDERED
#undef REAL
#undef VECTOR
#undef VECTORS

struct mat4 {};
vec4 operator*(const mat4 &, vec4);
vec3 cross(vec3, vec3);
float mod(float, float);
uint floatBitsToUint(float);
float uintBitsToFloat(uint);
template <typename Same> Same atan(Same, Same);

struct sampler2D {};
struct DepthMap {};
struct Image {};
struct DepthTexel { float x, r; operator float() const; };
vec4 texelFetch(sampler2D, ivec2, int);
DepthTexel texelFetch(DepthMap, ivec2, int);
ivec2 textureSize(sampler2D, int);
ivec2 textureSize(DepthMap, int);
vec4 textureGather(sampler2D, vec2);
vec4 textureGather(DepthMap, vec2);
void imageStore(Image, ivec2, vec4);
vec4 imageLoad(Image, ivec2);
ivec2 imageSize(Image);

#define discard return
#define vec2(...) metal::construct<vec2>(__VA_ARGS__)
#define vec3(...) metal::construct<vec3>(__VA_ARGS__)
#define vec4(...) metal::construct<vec4>(__VA_ARGS__)
#define ivec2(...) metal::construct<ivec2>(__VA_ARGS__)
#define ivec3(...) metal::construct<ivec3>(__VA_ARGS__)
#define ivec4(...) metal::construct<ivec4>(__VA_ARGS__)
#define uvec2(...) metal::construct<uvec2>(__VA_ARGS__)
#define uvec3(...) metal::construct<uvec3>(__VA_ARGS__)
#define uvec4(...) metal::construct<uvec4>(__VA_ARGS__)

#pragma GCC poison half kernel vertex fragment constant device thread threadgroup sampler
