// What every shader can use: GLSL's functions, and the names of LÖVE and of Shadertoy. A function of scalars also
// applies to each component of vectors. None has an `if` or a loop, so a call with constants gives a constant.

// Carom sets these for each draw.
uniform vec2 carom_size;
uniform bool carom_is_sprite;
uniform vec4 VaryingColor;
uniform vec4 love_ScreenSize;
uniform Image MainTex;

const vec2 love_PixelCoord = carom_coordinates.xy;
const vec2 carom_uv = carom_coordinates.zw * (1.0 / carom_size);
const vec4 VaryingTexCoord = vec4(carom_uv, 0.0, 1.0);

#ifdef SHADERTOY_UNIFORMS
uniform vec3 iResolution;
uniform float iTime, iTimeDelta, iFrameRate;
uniform int iFrame;
uniform vec4 iMouse, iDate;
uniform Image iChannel0, iChannel1, iChannel2, iChannel3;
#define CHANNEL_SIZE(image) vec3(__size(image), 1.0)
const vec3 iChannelResolution[4] =
  vec3[](CHANNEL_SIZE(iChannel0), CHANNEL_SIZE(iChannel1), CHANNEL_SIZE(iChannel2), CHANNEL_SIZE(iChannel3));
#endif

#ifdef SHADERTOY_ENTRY
// Shadertoy's y goes up, on the screen and in images. It shows every pixel as opaque.
const vec2 carom_frag_coord = vec2(carom_coordinates.z, carom_size.y - carom_coordinates.w);
const vec4 gl_FragCoord = vec4(carom_frag_coord, 0.0, 1.0);
vec4 carom_shadertoy_color(vec4 color) { return vec4(color.rgb, carom_is_sprite ? color.a : 1.0); }
#define FROM_TOP(v) (1.0 - v)
#define DOWNWARD -1.0
#else
const vec4 gl_FragCoord = vec4(love_PixelCoord, 0.0, 1.0);
#define FROM_TOP(v) v
#define DOWNWARD 1.0
#endif

#define PI 3.14159265358979
#define LOG2_E 1.44269504088896
#define LN_2 0.693147180559945

// Common functions.

float abs(float x) { return __abs(x); }
int abs(int x) { return x < 0 ? -x : x; }
float sign(float x) { return float(x > 0.0) - float(x < 0.0); }
int sign(int x) { return int(x > 0) - int(x < 0); }
float floor(float x) { return __floor(x); }
float ceil(float x) { return -floor(-x); }
float trunc(float x) { return x < 0.0 ? ceil(x) : floor(x); }
float round(float x) { return __round(x); }
float roundEven(float x) { return __round(x); }
float fract(float x) { return x - floor(x); }
float mod(float x, float y) { return x - y * floor(x / y); }
float modf(float x, out float whole) { whole = trunc(x); return x - whole; }
float fma(float a, float b, float c) { return a * b + c; }
float min(float a, float b) { return __min(a, b); }
float max(float a, float b) { return __max(a, b); }
float mix(float a, float b, float t) { return a + (b - a) * t; }
float step(float edge, float x) { return float(x >= edge); }
float smoothstep(float from, float to, float x) {
  float t = clamp((x - from) / (to - from), 0.0, 1.0);
  return t * t * (3.0 - 2.0 * t);
}
bool isnan(float x) { return x != x; }
bool isinf(float x) { return abs(x) == 1.0 / 0.0; }

#define FOR_INTEGERS(T) \
  T min(T a, T b) { return a < b ? a : b; } \
  T max(T a, T b) { return a > b ? a : b; } \
  int bitCount(T x) { return __count_ones(x); } \
  T bitfieldReverse(T x) { return T(__reverse_bits(x)); } \
  int findLSB(T x) { return 31 - __leading_zeros(x & -x); } \
  int findMSB(T x) { return 31 - __leading_zeros(x < T(0) ? ~x : x); } \
  T bitfieldExtract(T x, int first, int count) { return count == 0 ? T(0) : x << (32 - first - count) >> (32 - count); }
FOR_INTEGERS(int)
FOR_INTEGERS(uint)

#define FOR_NUMBERS(T) \
  T clamp(T x, T low, T high) { return min(max(x, low), high); } \
  bool lessThan(T a, T b) { return a < b; } \
  bool lessThanEqual(T a, T b) { return a <= b; } \
  bool greaterThan(T a, T b) { return a > b; } \
  bool greaterThanEqual(T a, T b) { return a >= b; }
FOR_NUMBERS(float)
FOR_NUMBERS(int)
FOR_NUMBERS(uint)

#define FOR_SCALARS(T) \
  T mix(T a, T b, bool is_second) { return is_second ? b : a; } \
  bool equal(T a, T b) { return a == b; } \
  bool notEqual(T a, T b) { return a != b; }
FOR_SCALARS(float)
FOR_SCALARS(int)
FOR_SCALARS(uint)
FOR_SCALARS(bool)

bool not(bool x) { return !x; }
#define FOR_BOOLEAN_VECTORS(T) \
  bool any(T x) { return x != T(false); } \
  bool all(T x) { return x == T(true); }
FOR_BOOLEAN_VECTORS(bvec2)
FOR_BOOLEAN_VECTORS(bvec3)
FOR_BOOLEAN_VECTORS(bvec4)

uint floatBitsToUint(float x) { return __bits(x); }
int floatBitsToInt(float x) { return int(__bits(x)); }
float uintBitsToFloat(uint x) { return __from_bits(x); }
float intBitsToFloat(int x) { return __from_bits(x); }

// Powers.

float sqrt(float x) { return __sqrt(x); }
float inversesqrt(float x) { return 1.0 / sqrt(x); }
float exp2(float x) { return __exp2(x); }
float log2(float x) { return __log2(x); }
float exp(float x) { return exp2(x * LOG2_E); }
float log(float x) { return log2(x) * LN_2; }
// GLSL leaves a negative base undefined. Shaders count on small whole powers of one all the same.
float pow(float x, float y) {
  return y == 0.0 ? 1.0 : y == 1.0 ? x : y == 2.0 ? x * x : y == 4.0 ? (x * x) * (x * x) : exp2(y * log2(x));
}

// Angles.

float radians(float x) { return x * (PI / 180.0); }
float degrees(float x) { return x * (180.0 / PI); }
float sin(float x) { return __sine_of_reduced(__reduce_for_sine(x)); }
float cos(float x) { return __sine_of_reduced(__reduce_for_cosine(x)); }
float tan(float x) { return sin(x) / cos(x); }
// The angle is brought within an eighth of a half turn of zero, where the Taylor series needs few terms.
float atan(float y, float x) {
  float low = min(abs(x), abs(y));
  float high = max(max(abs(x), abs(y)), 1e-37);
  bool is_steep = low > 0.41421356 * high;
  float t = (is_steep ? low - high : low) / (is_steep ? low + high : high);
  float s = t * t;
  float tail = 1.0 / 9.0 + s * (-1.0 / 11.0 + s * (1.0 / 13.0 - s * 0.0583));
  float angle = t + t * s * (-1.0 / 3.0 + s * (1.0 / 5.0 + s * (-1.0 / 7.0 + s * tail))) + (is_steep ? PI / 4.0 : 0.0);
  angle = abs(y) > abs(x) ? PI / 2.0 - angle : angle;
  angle = x < 0.0 ? PI - angle : angle;
  return y < 0.0 ? -angle : angle;
}
float atan(float x) { return atan(clamp(x, -1e30, 1e30), 1.0); }
float asin(float x) { return atan(x, sqrt(max((1.0 - x) * (1.0 + x), 0.0))); }
float acos(float x) { return atan(sqrt(max((1.0 - x) * (1.0 + x), 0.0)), x); }
float sinh(float x) { return (exp(x) - exp(-x)) * 0.5; }
float cosh(float x) { return (exp(x) + exp(-x)) * 0.5; }
float tanh(float x) { return 1.0 - 2.0 / (exp(2.0 * x) + 1.0); }
float asinh(float x) { return sign(x) * log(abs(x) + sqrt(x * x + 1.0)); }
float acosh(float x) { return log(x + sqrt(x * x - 1.0)); }
float atanh(float x) { return 0.5 * log((1.0 + x) / (1.0 - x)); }

// Geometry.

float dot(float a, float b) { return a * b; }
float dot(vec2 a, vec2 b) { return a.x * b.x + a.y * b.y; }
float dot(vec3 a, vec3 b) { return dot(a.xy, b.xy) + a.z * b.z; }
float dot(vec4 a, vec4 b) { return dot(a.xyz, b.xyz) + a.w * b.w; }
vec3 cross(vec3 a, vec3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

#define FOR_VECTORS(T) \
  float length(T v) { return sqrt(dot(v, v)); } \
  float distance(T a, T b) { return length(a - b); } \
  T normalize(T v) { return v * inversesqrt(dot(v, v)); } \
  T faceforward(T normal, T incident, T reference) { return dot(reference, incident) < 0.0 ? normal : -normal; } \
  T reflect(T incident, T normal) { return incident - 2.0 * dot(normal, incident) * normal; } \
  T refract(T incident, T normal, float ratio) { \
    float along = dot(normal, incident); \
    float k = 1.0 - ratio * ratio * (1.0 - along * along); \
    return k < 0.0 ? T(0.0) : ratio * incident - (ratio * along + sqrt(k)) * normal; \
  }
FOR_VECTORS(float)
FOR_VECTORS(vec2)
FOR_VECTORS(vec3)
FOR_VECTORS(vec4)

// Matrices. `EACH_3(f)` is a list of `f(0)`, `f(1)` and `f(2)`.

#define EACH_2(f) f(0), f(1)
#define EACH_3(f) f(0), f(1), f(2)
#define EACH_4(f) f(0), f(1), f(2), f(3)
#define TIMES_COLUMN(i) a[i] * b[i]
#define TIMES_COMPONENT(i) a * b[i]
#define ROW_2(i) m[0][i], m[1][i]
#define ROW_3(i) m[0][i], m[1][i], m[2][i]
#define ROW_4(i) m[0][i], m[1][i], m[2][i], m[3][i]
#define FOR_MATRICES(C, R) \
  mat##C##x##R matrixCompMult(mat##C##x##R a, mat##C##x##R b) { return mat##C##x##R(EACH_##C(TIMES_COLUMN)); } \
  mat##C##x##R outerProduct(vec##R a, vec##C b) { return mat##C##x##R(EACH_##C(TIMES_COMPONENT)); } \
  mat##R##x##C transpose(mat##C##x##R m) { return mat##R##x##C(EACH_##R(ROW_##C)); }
FOR_MATRICES(2, 2) FOR_MATRICES(2, 3) FOR_MATRICES(2, 4)
FOR_MATRICES(3, 2) FOR_MATRICES(3, 3) FOR_MATRICES(3, 4)
FOR_MATRICES(4, 2) FOR_MATRICES(4, 3) FOR_MATRICES(4, 4)

// The vector of four that is perpendicular to three others.
vec4 carom_cross(vec4 a, vec4 b, vec4 c) {
  return vec4(
    dot(a.yzw, cross(b.yzw, c.yzw)), -dot(a.xzw, cross(b.xzw, c.xzw)),
    dot(a.xyw, cross(b.xyw, c.xyw)), -dot(a.xyz, cross(b.xyz, c.xyz)));
}
float determinant(mat2 m) { return m[0].x * m[1].y - m[1].x * m[0].y; }
float determinant(mat3 m) { return dot(m[0], cross(m[1], m[2])); }
float determinant(mat4 m) { return dot(m[0], carom_cross(m[1], m[2], m[3])); }
mat2 inverse(mat2 m) { return mat2(m[1].y, -m[0].y, -m[1].x, m[0].x) / determinant(m); }
mat3 inverse(mat3 m) { return transpose(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) / determinant(m); }
mat4 inverse(mat4 m) {
  mat4 cofactors = mat4(
    carom_cross(m[1], m[2], m[3]), -carom_cross(m[0], m[2], m[3]),
    carom_cross(m[0], m[1], m[3]), -carom_cross(m[0], m[1], m[2]));
  return transpose(cofactors) / determinant(m);
}

// Derivatives.

float dFdx(float x) { return __dx(x); }
float dFdy(float x) { return DOWNWARD * __dy(x); }
float fwidth(float x) { return abs(dFdx(x)) + abs(dFdy(x)); }

// Images. Their pixels are stored premultiplied, and they have no smaller levels to choose from.

vec4 texture(Image image, vec2 uv) {
  uint pixel = __sample(image, uv.x, FROM_TOP(uv.y));
  float alpha = __channel(pixel, 24);
  return vec4(vec3(__channel(pixel, 16), __channel(pixel, 8), __channel(pixel, 0)) / max(alpha, 1.0), alpha / 255.0);
}
vec4 texture(Image image, vec2 uv, float bias) { return texture(image, uv); }
vec4 Texel(Image image, vec2 uv) { return texture(image, uv); }
vec4 Texel(Image image, vec2 uv, float bias) { return texture(image, uv); }
vec4 texture2D(Image image, vec2 uv) { return texture(image, uv); }
vec4 texture2D(Image image, vec2 uv, float bias) { return texture(image, uv); }
vec4 textureLod(Image image, vec2 uv, float level) { return texture(image, uv); }
vec4 textureGrad(Image image, vec2 uv, vec2 dx, vec2 dy) { return texture(image, uv); }
vec4 textureOffset(Image image, vec2 uv, ivec2 offset) { return texture(image, uv + vec2(offset) / __size(image)); }
vec4 textureProj(Image image, vec3 uv) { return texture(image, uv.xy / uv.z); }
vec4 textureProj(Image image, vec4 uv) { return texture(image, uv.xy / uv.w); }
vec4 texelFetch(Image image, ivec2 at, int level) { return texture(image, (vec2(at) + 0.5) / __size(image)); }
ivec2 textureSize(Image image, int level) { return ivec2(__size(image)); }

// LÖVE's colour functions, with its gamma correction off. Alpha is left as it is.

float gammaToLinear(float c) { return c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4); }
float linearToGamma(float c) { return c < 0.0031308 ? c * 12.92 : 1.055 * pow(c, 1.0 / 2.4) - 0.055; }
vec4 gammaToLinear(vec4 c) { return vec4(gammaToLinear(c.rgb), c.a); }
vec4 linearToGamma(vec4 c) { return vec4(linearToGamma(c.rgb), c.a); }
float gammaCorrectColor(float c) { return c; }
float unGammaCorrectColor(float c) { return c; }
