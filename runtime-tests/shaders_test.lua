local support = require "support"
local refuses = support.refuses

local HEAD = "vec4 effect(vec4 color, Image tex, vec2 uv, vec2 screen) {"

local function shader_of(body, top)
  return gfx.shader((top or "") .. "\n" .. HEAD .. body .. "}")
end

-- What the code returns, to 15 bits. `x` is 2, and `i` is 2, but the compiler cannot know that.
local function value_of(body, top, uniforms)
  local shader = shader_of(
    "uint bits = floatBitsToUint(test(screen.x + 1.5, int(screen.x) + 2));"
      .. "return vec4(vec3(uvec3(bits) >> uvec3(24, 16, 8) & 255u) / 255.0, 1);",
    (top or "") .. "\nfloat test(float x, int i) {" .. body .. "}"
  )
  gfx.clip(0, 0, 1, 1)
  gfx.effect(shader, uniforms)
  gfx.clip()
  local bits = gfx.get_pixel(0, 0)
  local exponent = math.floor(bits / 2 ^ 15) % 256
  return (bits >= 2 ^ 23 and -1 or 1) * (exponent == 0 and 0 or 1 + bits % 2 ^ 15 / 2 ^ 15) * 2 ^ (exponent - 127)
end

local function check_all(cases)
  for _, case in ipairs(cases) do
    local body = case[2]:find "return" and case[2] or "return " .. case[2] .. ";"
    assert.near(case[1], value_of(body, case[3], case[4]), 1e-4 * math.max(1, math.abs(case[1])), case[2])
  end
end

describe("the language", function()
  it("has vectors and swizzles", function()
    check_all {
      { 6, "vec4 v = vec4(1, x, vec2(3, 4)); v.wx = v.xw; return v.x + v.g * v.q;" },
      { 9, "vec3 v = vec3(x); v.zyx[1] = 7.; v.xy.x++; v.rb--; return v.x + v[1];" },
      { 3, "vec4 v = vec4(vec2(x), vec4(3, 4, 5, 6)); return v[i];" },
      { 1, "bvec2 b = lessThan(vec2(1, 3), vec2(x)); return float(any(b) && !all(b) && not(b).y);" },
      { 7, "mix(vec2(5, 6), vec2(7, 8), bvec2(x > 1., false)).x" },
      { 1, "float(vec2(x, 3) == vec2(2, 3) && ivec2(i) != ivec2(2, 1))" },
    }
  end)

  it("has matrices", function()
    check_all {
      { 8, "(mat2(1, 2, 3, 4) * vec2(x, 1)).y" },
      { 10, "vec2 v = vec2(x, 1); v *= mat2(vec4(1, 2, 3, 4)); return v.y;" },
      { 10, "(mat2(1, 2, 3, 4) * mat2(1, x, 0, 1))[0][1]" },
      { 3, "mat4(mat2(x))[1][1] + mat4(mat2(x))[3][3]" },
      { 6, "transpose(mat2x3(1, 2, 3, 4, 5, x * 3.))[2].y" },
      { 24, "determinant(mat4(1, 5, 6, 7, 0, x, 8, 9, 0, 0, 3, 1, 0, 0, 0, 4))" },
      { 1, "mat3 m = mat3(x, 1, 0, 4, 5, 1, 7, 2, 9); mat3 p = inverse(m) * m; return p[2][2] + p[0][1];" },
      { 1, "mat4 m = mat4(x, 1, 0, 3, 4, 5, 1, 1, 7, 2, 9, 0, 1, 1, 2, 8), "
        .. "p = m * inverse(m); return p[3].w + p[1].x;" },
      { 8, "outerProduct(vec2(1, x), vec3(3, 4, 5))[1][1]" },
      { 5, "matrixCompMult(mat2(x), mat2(x) + 0.5)[0][0]" },
    }
  end)

  it("has arrays and structs", function()
    local light = "struct Light { vec2 at; float power[2]; };"
    check_all {
      { 33, "float a[] = float[](10., 20., 30.); return a[i] + float(a.length());" },
      { 5, "int a[4]; a[i] = 5; a[i + 1] = 6; return float(a[2] + a[0]);" },
      { 3, "W[i + 50]", "const float W[3] = { 1., 2., 3. };" },
      { 9, "Light l[3]; l[i].power[i - 1] = 9.; Light copy = l[2]; return copy.power[1];", light },
      { 1, "Light a = Light(vec2(x), float[2](1., 2.)), b = a; return float(a == b);", light },
      { 4, "float a[2][3]; a[1][i] = 4.; return a[i - 1][2];" },
    }
  end)

  it("has integers of 32 bits", function()
    check_all {
      { -3, "float(-7 / i)" },
      { 1, "float(7 % i)" },
      { 0, "float(5 / (i - 2))" },
      { 4, "float((0xfffffffeu + uint(i)) + 010u / 2u)" },
      { -1, "float(-i >> 1)" },
      { 1, "float(uint(-i) >> 31)" },
      { 13, "float((i << 2 | 7) ^ 2 & ~1)" },
      { -2, "float(int(-x - 0.9))" },
      { 9, "float(findMSB(i * 64) + bitCount(i + 1))" },
      { 2.5, "i + 0.5" },
    }
  end)

  it("has a preprocessor", function()
    check_all {
      { 16, "SQUARE(SQUARE(x))", "#define SQUARE(a) \\\n ((a) * (a))" },
      { 3, "float JOIN(a, 1) = 3.; return a1;", "#define JOIN(a, b) a##b" },
      { 4, "ALIAS(x)", "#define TWICE(a) a * 2.\n#define ALIAS TWICE" },
      { 2, "N", "#define A 3\n#if A > 4\n#define N 1.\n"
        .. "#elif defined(A) && !defined B\n#define N 2.\n#else\nno\n#endif" },
      { 1, "1.", "#pragma language glsl3\n#ifdef GL_ES\nprecision highp float;\n#endif\n/* é */ // 字" },
    }
  end)

  it("has functions with overloads, out parameters and early returns", function()
    local sign = "float f(float a) { if (a > 1.) return 1.; if (a < -1.) { return -1.; } return 0.; }"
    check_all {
      { 1, "f(x) + 10. * f(x - 2.)", sign },
      { 12, "f(x) + f(i)", "float f(float a) { return a; } float f(int a) { return 10.; }" },
      { 23, "vec3 v = vec3(1, x, 3); f(v.zy); return v.z * 10. + v.y;", "void f(inout vec2 p) { p = p.yx; }" },
      { 2.5, "float whole; float part = modf(x + .5, whole); return whole + part;" },
      { 5, "count(); count(); return total;", "float total = sqrt(9.); void count(void) { total++; }" },
      { 4, "g(x)", "float f(float); float g(float a) { return f(a); } float f(float a) { return a * a; }" },
      { 7, "round(x)", "float round(float a) { return 7.; }" },
      { 2, "float length = length(vec2(x, 0)), number = 1., sample = 1.; return length * number * sample;" },
    }
  end)

  it("has loops and switches, and evaluates only what it has to", function()
    check_all {
      { 9, "float s; for (int k = 0; k < 9; k++) { if (k == i) continue; "
        .. "if (k > 4) break; s += float(k); } return s + 1.;" },
      { 128, "while (x < 100.) x *= 2.; return x;" },
      { 3, "do x++; while (x < 0.); return x;" },
      { 4950, "int s; for (int k = 0; k < 100; k++) s += k; return float(s);" },
      { 21, "float a = 1., b = 1.; for (int k = i; k < 8; k++) { float c = a; a = b; b += c; } return b;" },
      { 23, "for (int a = 0; ; a++) for (int b = 0; b < 4; b++) if (a * b == 3 * i) return float(a * 10 + b);" },
      { 110, "float s; switch (i) { case 1: s++; case 1 + 1: s += 10.; "
        .. "default: s += 100.; break; case 3: s = 0.; } return s;" },
      { 2, "bool b = x < 0. && x++ > 0.; b = x > 0. || x++ > 0.; return x > 0. ? x : x--;" },
    }
  end)

  it("has the built-in functions", function()
    check_all {
      { math.sin(2), "sin(x)" },
      { math.cos(2e6), "cos(x * 1e6)" },
      { math.tan(2), "tan(x)" },
      { math.atan2(2, -3), "atan(x, -3.)" },
      { math.atan(-0.4), "atan(-x / 5.)" },
      { math.asin(0.5) + 2 * math.acos(-0.5), "asin(x / 4.) + 2. * acos(-x / 4.)" },
      { math.tanh(2) + math.sinh(2) + math.cosh(1), "tanh(x) + sinh(x) + cosh(x - 1.)" },
      { 1, "tanh(x * 100.)" },
      { 2 ^ 2.5 + 4, "pow(x, 2.5) + pow(-x, 2.)" },
      { math.exp(2) + math.log(2), "exp(x) + log(x)" },
      { 1, "mod(-x, 3.)" },
      { 0.15625, "smoothstep(1., 5., x)" },
      { 4, "clamp(vec2(x, 9), 0, 4).y * step(x, 2.)" },
      { -2, "reflect(vec2(1, x), vec2(0, 1)).y" },
      { 0.6, "normalize(vec2(3, x + x)).x" },
      { 2, "cross(vec3(x, 0, 0), vec3(0, 1, 0)).z" },
      { -5, "ceil(-x - .5) + trunc(-x - .5) + sign(-x) + fract(x)" },
      { 3, "max(sqrt(-x), 3.) * float(isnan(sqrt(-x)) && isinf(1. / (x - 2.)))" },
      { 7, "fwidth(x * 3.) + dFdx(x * x) - dFdy(x) - 1." },
    }
  end)

  it("gives hashes of large numbers that look random", function()
    local hash = "fract(sin(dot(screen + 1e4, vec2(12.9898, 78.233))) * 43758.5453)"
    gfx.effect(shader_of("return vec4(vec3(step(0.5, " .. hash .. ")), 1);"))
    local white = 0
    for i = 0, 9999 do
      white = white + (gfx.get_pixel(i % 100, math.floor(i / 100)) == 0xffffff and 1 or 0)
    end
    assert.near(5000, white, 200)
  end)
end)

describe("uniforms", function()
  it("take numbers, booleans, vectors, colours, lists, matrices and tables", function()
    local lights = "struct L { vec2 at; float r; }; uniform L l[4];"
    check_all {
      { 3.5, "a + b", "extern number a; uniform float b = 1.5;", { a = 2 } },
      { -4, "on ? float(n) : 0.", "uniform bool on; uniform int n;", { on = true, n = -4 } },
      { 9, "a.y + b.z + c.x", "uniform vec2 a, c; uniform vec3 b;",
        { a = vec2(1, 2), b = vec3(3, 4, 5), c = { 2, 0 } } },
      { 1.2, "a.r + a.b + b.a", "uniform vec3 a; uniform vec4 b;", { a = "red", b = "#00000033" } },
      { 6, "p[i].y", "uniform vec2 p[8];", { p = { { 1, 2 }, { 3, 4 }, { 5, 6 } } } },
      { 4, "(m * vec2(0, x)).x", "uniform mat2 m;", { m = { { 1, 2 }, { 3, 4 } } } },
      { 8, "l[i - 1].r", lights, { l = { {}, { at = vec2(1, 1), r = 8, name = "torch" } } } },
      { 31, "float(textureSize(m, 0).x) * 10. + Texel(m, vec2(9)).b", "uniform Image m;", {
        m = gfx.image { text = "rrb", palette = { r = "red", b = "#0000ff80" } },
      } },
    }
  end)

  it("are checked by name and by type", function()
    local shader = shader_of("return color;", "uniform float amount; uniform vec2 at[2];")
    refuses('no uniform named "amuont"; did you mean "amount"?', gfx.effect, shader, { amuont = 1 })
    refuses('no uniform named "iTime"', gfx.effect, shader, { iTime = 1 })
    refuses('the uniform "amount" must be a number', gfx.effect, shader, { amount = "1" })
    refuses("holds 2 values, not 3", gfx.effect, shader, { at = { { 1, 1 }, { 1, 1 }, { 1, 1 } } })
    refuses("a list of 2 values", gfx.effect, shader, { at = { { 1, 1, 1 } } })
  end)
end)

describe("drawing", function()
  local flag = gfx.image { text = "rg\nbw", palette = { r = "red", g = "lime", b = "blue", w = "#ffffff80" } }
  local plain = shader_of "return Texel(tex, uv) * color;"

  local function picture(draw)
    local pixels = {}
    gfx.clear "gray"
    draw()
    for i = 0, 40 * 40 - 1 do
      pixels[i + 1] = gfx.get_pixel(i % 40, math.floor(i / 40))
    end
    return pixels
  end

  it("with the plain shader is the same as with none", function()
    local turned = { scale = 8, angle = math.pi / 2, origin = "center" }
    for _, options in ipairs { {}, { scale = 5, flip_x = true }, turned } do
      for _, mode in ipairs { "normal", "add", "replace" } do
        gfx.blend(mode)
        local expected = picture(function() gfx.sprite(flag, 10, 12, options) end)
        options.shader = plain
        assert.same(expected, picture(function() gfx.sprite(flag, 10, 12, options) end))
        options.shader = nil
      end
    end
    gfx.blend()
  end)

  it("with the plain shader is the same as with none when it is wide, flipped and partly off the screen", function()
    local options = { scale = 70, flip_x = true, flip_y = true }
    local expected = picture(function() gfx.sprite(flag, -60, -65, options) end)
    options.shader = plain
    assert.same(expected, picture(function() gfx.sprite(flag, -60, -65, options) end))
  end)

  it("reads the target as it was, and keeps to the clip, the mask and what is not discarded", function()
    gfx.clear "blue"
    gfx.rect(0, 0, 1, 9, "red")
    gfx.clip(0, 0, 9, 3)
    gfx.mask { x = 0, y = 1, w = 9, h = 9 }
    gfx.effect(shader_of "if (screen.x > 3.) discard; return Texel(tex, uv - vec2(1, 0) / love_ScreenSize.xy).rbga;")
    gfx.mask()
    gfx.clip()
    local pixel = gfx.get_pixel
    local row = { pixel(1, 1), pixel(2, 1), pixel(3, 1), pixel(2, 0), pixel(2, 3) }
    assert.same({ 0xff0000, 0x00ff00, 0x0000ff, 0x0000ff, 0x0000ff }, row)
  end)

  it("samples between pixels when smooth", function()
    gfx.smooth(true)
    gfx.effect(shader_of("return Texel(m, vec2(0.5, 0.25));", "uniform Image m;"), { m = flag })
    gfx.smooth(false)
    assert.equal(0x808000, gfx.get_pixel(0, 0))
  end)

  it("runs Shadertoy's mainImage, whose y goes up", function()
    local game = sim.source [[
      local toy = gfx.shader [=[void mainImage(out vec4 o, vec2 p) {
        o = vec4(p.y < 1., iTime, texture(iChannel0, p / iResolution.xy).b, 0);
      }]=]
      function draw() gfx.rect(0, 0, 1, 1, "blue") gfx.effect(toy) end]]
    game:step(13)
    assert.same({ 0x0033ff, 0xff3300 }, { game:pixel(0, 0), game:pixel(0, 359) })
  end)
end)

describe("an error", function()
  it("has the shader's own line, and names what is wrong or unsupported", function()
    for body, message in pairs {
      ["\nreturn colour;"] = 'shader:3: no variable is named "colour"; did you mean "color"?',
      ["float a = 1.\nreturn color;"] = 'shader:2: expected ";", not "return"',
      ["return color + uv;"] = '"+" does not take vec4 and vec2',
      ["int a = 1.5; return color;"] = "expected int, not float",
      ["return vec4(uv, 1);"] = "vec4 takes 4 numbers, not 3",
      ["\n\nreturn mix(color, uv, 1.);"] = "shader:4: no function mix takes (vec4, vec2, float)",
      ["return textureGather(tex, uv);"] = '"textureGather" is not defined, or is not supported',
      ["double a; return color;"] = "the type double is not supported",
      ["love_ScreenSize.x = 1.;"] = "cannot be assigned to",
      ["return effect(color, tex, uv, screen);"] = "recursion is not supported",
      ["return color; } float unused() { return vec2(1);"] = "expected float, not vec2",
      ["return color; } varying vec2 a; void f() {"] = '"varying" is not supported',
      ["return color; } vec4 position(mat4 m, vec4 v) { return m * v * 2.;"] = "a vertex shader",
      ['\n#include "a"\n'] = "shader:3: #include is not supported",
    } do
      refuses(message, shader_of, body)
    end
    refuses("needs the function vec4 effect", gfx.shader, "void main() {}")
    refuses('cannot read "water.glsl"', gfx.shader, "water.glsl")
  end)

  it("refuses a huge shader", function()
    local calls = "float f0(float x) { return sin(x); }"
    local macros = "#define M0 +1.\n"
    for i = 1, 40 do
      calls = calls .. ("float f%d(float x) { return f%d(f%d(x)); }"):format(i, i - 1, i - 1)
      macros = macros .. ("#define M%d M%d M%d\n"):format(i, i - 1, i - 1)
    end
    refuses("too large once its functions are inlined", shader_of, "return vec4(f40(uv.x));", calls)
    refuses("its macros expand to over", shader_of, "return vec4(M40);", macros)
    refuses("nested more than", shader_of, "return " .. ("("):rep(9000) .. "color;")
    refuses("nested more than", shader_of, "return color" .. (" + 1."):rep(9000) .. ";")
    refuses("nested more than", shader_of, ("{"):rep(9000))
    refuses("holds more than 4096 numbers", shader_of, "vec4 a[100000000];")
    refuses("longer than 256 KB", shader_of, (" "):rep(300000))
  end)

  it("is all that a damaged shader gives", function()
    local text = assert(carom.read_file "../examples/shaders/crt.glsl")
    local random = rng.new(1)
    local compiled = 0
    for _ = 1, 300 do
      local at, from = random:int(1, #text), random:int(1, #text)
      local damaged = text:sub(1, at) .. text:sub(from, from + 3) .. text:sub(at + random:int(1, 4))
      local is_fine, result = pcall(gfx.shader, damaged)
      assert(is_fine or result:find "shader:%d+: " and not result:find "internal", result)
      compiled = compiled + (is_fine and 1 or 0)
    end
    assert(compiled > 10 and compiled < 290)
  end)
end)

it("a save changes a running shader, unless it is wrong, and a rewind keeps the new one", function()
  local game = sim.load "../examples/water.lua"
  game:step(5)
  assert(game:reload("uniform float time, level;" .. HEAD .. "return vec4(0, 1, 0, 1); }", "shaders/water.glsl"))
  game:step()
  assert.equal(0x00ff00, game:pixel(9, 170))
  local is_fine, message = game:reload(HEAD .. "\nreturn blue; }", "shaders/water.glsl")
  assert.same({ false, true }, { is_fine, message:find "shaders/water.glsl:2: " ~= nil })
  game:rewind(4)
  game:step()
  assert.equal(0x00ff00, game:pixel(9, 170))
end)
