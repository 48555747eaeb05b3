-- Every function, with seeded wrong arguments. A call that is refused for one argument gets another value there,
-- so the search soon finds calls that work, and goes on by spoiling those.
local CALLS = tonumber(os.getenv("CAROM_FUZZ_CALLS")) or 600
-- The search goes on past that until a call has worked.
local MAX_CALLS = CALLS + 20000
local dice = rng.new(os.getenv("CAROM_FUZZ_SEED") or 1)

local function words(text)
  local list = {}
  for word in text:gmatch("%S+") do
    list[#list + 1] = word
  end
  return list
end

local function boom() error("boom", 0) end

local NUMBERS =
  { 0, 1, 1, 2, 3, -1, 0.5, 16, 300, -0.0, 1e-300, 2 ^ 31, 2 ^ 53, 1e99, 1e308, -1e308, 1 / 0, -1 / 0, 0 / 0 }
local STRINGS = words [[
  red #12 left a pad_left_x bounce platform sine linear add center hinge slider spring weld rope static kinematic
  solid sfc32 # %s%n \0 .. fixtures/images/flag.gif fixtures/square.ttf fixtures/sounds/beep.ogg fixtures/maps/csv.tmx
]]
local KEYS = words [[
  x y z w h r x1 y1 x2 y2 angle vx vy spin vertices hitbox min max mesh position rotation scale scale_x origin tint
  alpha flip_x font align wrap zoom bounds shake life speed gravity drag size colors image volume pitch pan loop wave
  freq slide length attack decay text legend palette type density friction bounce sensor bullet anchor axis limits
  motor max_force stiffness damping title rate width fill reveal shadow outline slope step snap response diagonal
  range frames fps tags radius strength threshold dither distance fade icon columns rows chars shader uniforms view grid
  u v color bpm tracks notes fallback level solid
]]

local function dot() return { x = dice:int(0, 9), y = dice:int(0, 9), z = 0 } end
local function box() return { x = dice:int(0, 9), y = 1, w = 4, h = 4 } end

-- Made again for each function, since calls spoil them.
local function new_objects()
  local body, other, legend = box(), box(), { ["#"] = { solid = true, color = "red" } }
  local objects = {
    image = gfx.canvas(4, 4),
    emitter = gfx.particles(),
    world = collide.world { body, other },
    tracker = collide.tracker(),
    rng = rng.new(1),
    sound = audio.tone { length = 0.01 },
    voice = audio.tone { length = 0.01 }:play(),
    timer = carom.after(1, print),
    map = carom.tilemap { text = "##\n.#", legend = legend },
    font = gfx.font("fixtures/square.ttf", 8),
    mesh = collide3.mesh { vec3(), vec3(9, 0, 0), vec3(0, 9, 0) },
    animation = gfx.animation("fixtures/images/blink.aseprite"),
    shader = gfx.shader "uniform vec3 x, y[2]; vec4 effect(vec4 c, Image t, vec2 u, vec2 s) { return Texel(t, x.xy); }",
    body = body,
    other = other,
  }
  objects.flow = objects.map:flow { x = 1, y = 17 }
  if physics then
    objects.space, objects.removed = physics.world(), box()
    objects.space:remove(objects.space:add(objects.removed))
    objects.joint = objects.space:joint("rope", objects.space:add(body), objects.space:add(other))
  end
  return objects
end

local objects, object_names = new_objects(), {}
for name in pairs(objects) do
  table.insert(object_names, name)
end

local any
local MAKERS = {
  function() return dice:pick(NUMBERS) end,
  function() return dice:pick(NUMBERS) end,
  function() return dice:int(1, 3) end,
  function() return dice:pick(STRINGS) end,
  function()
    return dice:pick {
      "",
      "\255\0",
      ("long "):rep(99),
      true,
      false,
      boom,
      function() return 1 end,
      coroutine.create(boom),
    }
  end,
  function() return nil end,
  function() return objects[dice:pick(object_names)] end,
  function() return dice:pick { objects.body, objects.other, objects.image, objects.world, objects.map } end,
  dot,
  box,
  function() return { x = 1, y = 2, vertices = { 0, 0, 9, dice:pick(NUMBERS), 3, 3, 0, 9 } } end,
  function() return { x1 = 0, y1 = 0, x2 = dice:pick(NUMBERS), y2 = 5, r = dice:int(0, 1) } end,
  function()
    return dice:pick { {}, { dot(), dot(), dot() }, { 1, 2, 3, 4 }, { mesh = objects.mesh } }
  end,
  function() return { [dice:pick(KEYS)] = any() } end,
  function() return { any(), any() } end,
  function()
    return setmetatable({}, { [dice:pick(words "__index __newindex __len __eq __tostring __call")] = boom })
  end,
  function()
    return setmetatable({}, { __len = function() return dice:pick { -1, 0.5, 3, 0 / 0, "3" } end })
  end,
  function()
    local loop = dot()
    loop[dice:pick { 1, "hitbox", "vertices", "x" }] = loop
    return dice:pick { loop, { loop } }
  end,
}

function any()
  return dice:pick(MAKERS)()
end

local function spoiled(value)
  if type(value) ~= "table" or getmetatable(value) or dice:chance(0.3) then return any() end
  local copy, keys = {}, { dice:pick(KEYS), dice:pick(KEYS) }
  for key, field in pairs(value) do
    copy[key], keys[#keys + 1] = field, key
  end
  local key = dice:pick(keys)
  copy[key] = dice:chance(0.6) and dice:pick(NUMBERS) or spoiled(copy[key])
  return copy
end

local function hard_to_find()
  return {
    ["gfx.image"] = { { text = "ab", palette = { a = "red" } } },
    ["gfx.font"] = { "fixtures/square.ttf", 9 },
    ["gfx.sprite"] = { objects.image, 1, 1, { angle = 1, scale = 2 } },
    ["gfx.camera"] = { 1, 1, { zoom = 2, bounds = box() } },
    ["carom.tilemap"] = { { text = "#@", legend = { ["#"] = { solid = true }, ["@"] = { object = "a" } } } },
    ["input.axis"] = { "pad_left_x" },
    ["input.down"] = { "a" },
    ["input.pressed"] = { "a" },
    ["input.released"] = { "a" },
    ["input.repeated"] = { "a" },
    ["input.vector"] = { "a", "d", "w", "s" },
    ["input.bindings"] = { "hop" },
    ["audio.effect"] = { "coin" },
    ["gfx.effect"] = { dice:pick(words "blur bloom pixelate palette"), {} },
    ["gfx.animation"] = { { frames = { objects.image }, tags = { a = { 1, 1 } } } },
    ["gfx.panel"] = { objects.image, 1, 1, 9, 9, 1 },
    ["gfx.gradient"] = { 1, 1, 9, 9, "red", "blue" },
    ["collide.walk"] = { objects.body, 1, 1, objects.map, { step = 2 } },
    recolor = { false, { red = "blue" } },
    set = { false, 1, 1, "#" },
    image = { false, "#" },
    slice = { false, "eye" },
    ["input.stick"] = { "left" },
    ["audio.sound"] = { "fixtures/sounds/beep.wav" },
    ["audio.tune"] = { { tracks = { { notes = "c4 - .", step = 0.01 } } } },
    ["gfx.shader"] = { "vec4 effect(vec4 c, Image t, vec2 u, vec2 s) { return c; }" },
    ["math.ease"] = { "out_back", 1 },
    ["math.wave"] = { "saw", 1 },
    sub = { false, 0, 0, 1, 1 },
    joint = { false, "slider", objects.body, objects.other, { motor = 1 } },
  }
end

local function torment(name, fn, owner)
  objects = new_objects()
  carom.config { width = 64, height = 64 }
  gfx.target()
  gfx.clip()
  gfx.mask()
  input.bind { hop = "space" }
  gfx.camera(0, 0, { angle = dice:pick { 0, 0, 1 }, zoom = dice:pick { 1, 1, 3 } })
  local skipped, arguments, working, successes = owner and 1 or 0, hard_to_find()[name] or {}, {}, 0
  local needs_context = name == "gfx.pop" or name == "carom.wait"
  for call = 1, MAX_CALLS do
    if call > CALLS and (successes > 0 or needs_context) then break end
    gfx.smooth(dice:chance(0.5))
    if owner then arguments[1] = dice:chance(0.97) and objects[owner] or any() end
    local is_fine, message = pcall(function() return (fn(unpack(arguments, 1, 8))) end)
    if is_fine and owner == "space" then
      local _, problem = pcall(objects.space.step, objects.space, 1 / 60)
      assert.is_nil(tostring(problem):find("internal error"), problem)
    end
    if not is_fine and message ~= "boom" then
      assert.matches("^arguments_test.lua:%d+: " .. (owner and "%l+[:.]" or "") .. name .. ": ", message)
      assert.is_nil(message:find("internal error"), message)
    end
    working, successes = is_fine and arguments or working, successes + (is_fine and 1 or 0)
    local place = not is_fine and tonumber(message:match("argument (%d)"))
    arguments = table.move((place and dice:chance(0.9) or not next(working)) and arguments or working, 1, 8, 1, {})
    place = (place or dice:int(1, dice:int(1, 7))) + skipped
    arguments[place] = spoiled(arguments[place])
  end
  assert.is_true(successes > 0 or needs_context, "no call ever worked")
end

local STANDARD = " abs acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp ldexp log log10 max min modf pow "
  .. "rad sin sinh sqrt tan tanh "

local modules = {}
for _, name in ipairs(words "audio carom collide collide3 gfx input math physics rng vec2 vec3") do
  modules[name] = _G[name]
end

for global, module in pairs(modules) do
  for name, fn in pairs(module) do
    if type(fn) == "function" and not (global == "math" and STANDARD:find(" " .. name .. " ")) then
      it(global .. "." .. name, function() torment(global .. "." .. name, fn) end)
    end
  end
end
it("table.remove_if", function() torment("table.remove_if", table.remove_if) end)
it("table.sort_by", function() torment("table.sort_by", table.sort_by) end)

local METHODS = {
  image = "sub grid get_pixel recolor",
  animation = "frame length slice",
  flow = "distance direction",
  emitter = "emit draw count clear",
  world = "add remove has items count update",
  tracker = "update",
  rng = "float int chance pick weighted shuffle normal direction clone state set_state",
  sound = "play",
  voice = "stop set pause playing",
  timer = "cancel is_over ignore_freeze",
  map = "draw get set cell center neighbors objects tiles path flow image",
  space = physics and "add remove step impulse force mass sleeping contacts joint",
  joint = physics and "remove",
}
for owner, names in pairs(METHODS) do
  for _, name in ipairs(words(names)) do
    it(owner .. ":" .. name, function() torment(name, objects[owner][name], owner) end)
  end
end
