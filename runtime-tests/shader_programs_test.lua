-- Random shaders, with branches, loops, calls and early exits that differ from pixel to pixel. Each is also built as
-- plain Lua functions that run one pixel at a time, and the two must agree bit for bit.

local WIDTH, HEIGHT = 23, 7
local PROGRAMS = tonumber(os.getenv "CAROM_FUZZ_PROGRAMS" or 50)
local VARIABLES = { "a", "b", "c", "d" }

-- To the nearest number of 32 bits. Veltkamp's splitting does that for a double.
local function float(x)
  local scaled = x * (2 ^ 29 + 1)
  return scaled - (scaled - x)
end

local OPERATORS = {
  { "(%s + %s)", function(a, b) return float(a + b) end },
  { "(%s - %s)", function(a, b) return float(a - b) end },
  { "(%s * clamp(%s, -2., 2.))", function(a, b) return float(a * math.max(-2, math.min(b, 2))) end },
  { "(%s / (abs(%s) + 1.))", function(a, b) return float(a / float(math.abs(b) + 1)) end },
  { "min(%s, %s)", math.min },
  { "(floor(%s) + sqrt(abs(%s)))", function(a, b) return float(math.floor(a) + float(math.sqrt(math.abs(b)))) end },
}

-- Each generator returns GLSL, and a function of the variables. A statement's function returns how it was left.
local function new_generator(random)
  local generate = { functions = {}, loop_count = 0 }

  function generate.condition(depth)
    local left, left_value = generate.expression(depth - 1)
    local right, right_value = generate.expression(depth - 1)
    local text = ("%s < %s"):format(left, right)
    local function test(vars) return left_value(vars) < right_value(vars) end
    if depth <= 0 or random:chance(0.7) then return text, test end
    local other, other_test = generate.condition(depth - 1)
    if random:chance(0.5) then
      return ("(%s && %s)"):format(text, other), function(v) return test(v) and other_test(v) end
    end
    return ("(%s || %s)"):format(text, other), function(v) return test(v) or other_test(v) end
  end

  function generate.expression(depth)
    local kind = depth <= 0 and random:int(1, 4) or random:int(3, 12)
    if kind == 1 then
      local value = random:int(-12, 12) / 4
      return ("(%.2f)"):format(value), function() return value end
    elseif kind <= 3 then
      local name = random:pick(VARIABLES)
      return name, function(vars) return vars[name] end
    elseif kind == 4 then
      local name = random:pick(VARIABLES)
      return ("list[int(abs(%s)) %% 3]"):format(name),
        function(vars) return vars.list[math.floor(math.abs(vars[name])) % 3] end
    end
    local left, left_value = generate.expression(depth - 1)
    local right, right_value = generate.expression(depth - 1)
    if kind == 5 then
      local condition, test = generate.condition(depth - 1)
      local text = ("(%s ? %s : %s)"):format(condition, left, right)
      return text, function(vars) return (test(vars) and left_value or right_value)(vars) end
    end
    local operator = random:pick(OPERATORS)
    return operator[1]:format(left, right), function(vars) return operator[2](left_value(vars), right_value(vars)) end
  end

  local function assignment()
    local name = random:pick(VARIABLES)
    local text, value = generate.expression(2)
    local function limited(vars) return math.max(-99, math.min(value(vars), 99)) end
    text = ("clamp(%s, -99., 99.)"):format(text)
    if random:chance(0.75) then
      return ("%s = %s;"):format(name, text), function(vars) vars[name] = limited(vars) end
    end
    return ("list[int(abs(%s)) %% 3] = %s;"):format(name, text), function(vars)
      vars.list[math.floor(math.abs(vars[name])) % 3] = limited(vars)
    end
  end

  local function call()
    local index = random:int(1, #generate.functions)
    local result, changed = random:pick(VARIABLES), random:pick(VARIABLES)
    local text, value = generate.expression(1)
    return ("%s = f%d(%s, %s);"):format(result, index, changed, text), function(vars)
      local inner = { a = vars[changed], b = value(vars), c = 1, d = 0, list = vars.list }
      local returned = generate.functions[index](inner) == "return" and inner.result or inner.d
      vars[changed] = inner.a
      vars[result] = returned
    end
  end

  local function loop(depth)
    generate.loop_count = generate.loop_count + 1
    local limit = random:chance(0.5) and random:pick(VARIABLES) or nil
    local body, run = generate.block(depth - 1, true)
    local text = ("for (float K = 0.; K < %s; K++)"):format(limit and "min(" .. limit .. ", 4.)" or "3.")
    return text:gsub("K", "k" .. generate.loop_count) .. body, function(vars)
      local count = 0
      while count < (limit and math.min(vars[limit], 4) or 3) do
        local exit = run(vars)
        if exit == "break" then return end
        if exit == "return" then return exit end
        count = count + 1
      end
    end
  end

  function generate.statement(depth, is_in_loop)
    local kind = depth <= 0 and 1 or random:int(1, 9)
    if kind <= 3 or kind == 4 and not generate.functions[1] then return assignment() end
    if kind == 4 then return call() end
    if kind == 5 then return loop(depth) end
    local condition, test = generate.condition(2)
    if kind <= 7 then
      local accept, run_accept = generate.block(depth - 1, is_in_loop)
      local reject, run_reject = generate.block(depth - 1, is_in_loop)
      return ("if (%s) %s else %s"):format(condition, accept, reject), function(vars)
        return (test(vars) and run_accept or run_reject)(vars)
      end
    end
    local exit = is_in_loop and random:pick { "break", "continue", "return" } or "return"
    local name = random:pick(VARIABLES)
    return ("if (%s) %s;"):format(condition, exit == "return" and "return " .. name or exit), function(vars)
      vars.result = vars[name]
      return test(vars) and exit or nil
    end
  end

  function generate.block(depth, is_in_loop)
    local texts, steps = {}, {}
    for i = 1, random:int(1, 4) do
      texts[i], steps[i] = generate.statement(depth, is_in_loop)
    end
    return "{" .. table.concat(texts, "\n") .. "}", function(vars)
      for _, step in ipairs(steps) do
        local exit = step(vars)
        if exit then return exit end
      end
    end
  end

  return generate
end

-- The pixel is a hash of the function's result, of what it did to its argument, and of the global list.
local ENTRY = [[
vec4 effect(vec4 color, Image tex, vec2 uv, vec2 screen) {
  float a = screen.x / 4. - 2.;
  float result = f3(a, screen.y - 3.);
  uint bits = uint(abs(result + a * 3. + list[0] + list[1] * 5. - list[2]) * 4096.);
  return vec4(vec3(uvec3(bits) >> uvec3(16, 8, 0) & 255u) / 255., 1.);
}]]

-- The text of a shader, and the function that gives what its `f3` does.
local function random_shader(seed)
  local generate = new_generator(rng.new(seed))
  local text = "float list[3];\n"
  for index = 1, 3 do
    local body, run = generate.block(index == 3 and 3 or 2)
    text = text .. ("float f%d(inout float a, float b) { float c = 1., d; %s return d; }\n"):format(index, body)
    generate.functions[index] = run
  end
  return text .. ENTRY, generate.functions[3]
end

local function expected_pixel(run, x, y)
  local list = { [0] = 0, 0, 0 }
  local vars = { a = (x + 0.5) / 4 - 2, b = y + 0.5 - 3, c = 1, d = 0, list = list }
  local sum = run(vars) == "return" and vars.result or vars.d
  for _, term in ipairs { float(vars.a * 3), list[0], float(list[1] * 5), -list[2] } do
    sum = float(sum + term)
  end
  return math.floor(math.abs(sum) * 4096) % 2 ^ 24
end

it("random shaders give what a scalar interpreter gives", function()
  local different_pixels = {}
  gfx.clip(0, 0, WIDTH, HEIGHT)
  for seed = 1, PROGRAMS do
    local text, run = random_shader(seed)
    gfx.effect(gfx.shader(text))
    for i = 0, WIDTH * HEIGHT - 1 do
      local x, y = i % WIDTH, math.floor(i / WIDTH)
      local pixel = gfx.get_pixel(x, y)
      if pixel ~= expected_pixel(run, x, y) then
        error(("seed %d at %d, %d:\n%s"):format(seed, x, y, text))
      end
      different_pixels[pixel] = true
    end
  end
  gfx.clip()
  local count = 0
  for _ in pairs(different_pixels) do
    count = count + 1
  end
  assert(count > 400)
end)

-- A wide rectangle computes some values once for each row or column, and a narrow one computes all for each pixel.
it("random shaders give the same pixels in one wide draw as in narrow ones", function()
  local wide, narrow = gfx.canvas(150, HEIGHT), gfx.canvas(150, HEIGHT)
  for seed = 1, PROGRAMS do
    local shader = gfx.shader((random_shader(seed)))
    gfx.target(wide)
    gfx.effect(shader)
    gfx.target(narrow)
    for left = 0, wide.w - 1, 10 do
      gfx.clip(left, 0, 10, HEIGHT)
      gfx.effect(shader)
    end
    gfx.clip()
    gfx.target()
    for i = 0, wide.w * HEIGHT - 1 do
      local x, y = i % wide.w, math.floor(i / wide.w)
      if wide:get_pixel(x, y) ~= narrow:get_pixel(x, y) then error(("seed %d at %d, %d"):format(seed, x, y)) end
    end
  end
end)
