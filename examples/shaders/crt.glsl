// An old television: curved glass, dark lines, and colours that do not quite meet.
uniform float curve = 0.12;

vec2 bend(vec2 uv) {
  vec2 from_middle = uv * 2.0 - 1.0;
  from_middle *= 1.0 + curve * from_middle.yx * from_middle.yx;
  return from_middle * 0.5 + 0.5;
}

vec4 effect(vec4 color, Image tex, vec2 uv, vec2 screen) {
  vec2 at = bend(uv);
  if (any(lessThan(at, vec2(0.0))) || any(greaterThan(at, vec2(1.0)))) return vec4(0.0, 0.0, 0.0, 1.0);
  vec2 pixel = vec2(1.0 / love_ScreenSize.x, 0.0);
  vec3 light = vec3(Texel(tex, at + pixel).r, Texel(tex, at).g, Texel(tex, at - pixel).b);
  float line = mod(screen.y, 2.0) < 1.0 ? 1.1 : 0.75;
  return vec4(light * line * (1.2 - distance(at, vec2(0.5))), 1.0);
}
