// Below `level`, shows what lies above it: mirrored, rippling and a little blue.
extern number time;
extern number level;

vec4 effect(vec4 color, Image tex, vec2 uv, vec2 screen) {
  float depth = screen.y - level;
  float ripple = sin(depth * 0.6 - time * 3.0) * (0.5 + depth * 0.06);
  vec2 mirrored = vec2(screen.x + ripple, level - depth);
  vec3 reflection = Texel(tex, mirrored / love_ScreenSize.xy).rgb;
  return vec4(mix(reflection, vec3(0.05, 0.2, 0.4), 0.45), 1.0);
}
