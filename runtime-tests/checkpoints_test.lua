-- Rewinding from checkpoints, against a replay from the start.

local support = require "support"

-- Uses every kind of native object, and changes each as it plays. `SPICE` is what a reload edits.
local GAME = [[
  carom.config { width = 48, height = 32 }
  local SPICE = %d
  local canvas, emitter, world, stream = gfx.canvas(16, 16), gfx.particles(), collide.world(), rng.new(3)
  local legend = { ["#"] = { solid = true, color = "gray" }, ["~"] = { image = canvas } }
  local map = carom.tilemap { size = 8, legend = legend, text = "#....#\n#.~..#\n#....#\n######" }
  local space = physics and physics.world { gravity = vec2(0, 200) }
  local beep, boxes, bodies, hero = audio.tone { length = 0.3 }, {}, {}, { x = 12, y = 4, w = 4, h = 4 }
  hash = 0
  local function mix(n) hash = (hash * 31 + math.floor(n * 16)) %% 1000003 end

  function init()
    if space then space:add(map) end
    mix(carom.load("runs", 0))
    carom.run(function()
      for n = 1, 1e9 do
        carom.wait(0.05)
        mix(n)
      end
    end)
    -- A move that is still waiting for its response when the frame ends.
    slow_move = coroutine.wrap(function()
      while true do
        local body = { x = 20, y = 4, w = 2, h = 2 }
        collide.move(body, 30, 30, map, function() return coroutine.yield() or "slide" end)
        mix(body.x + body.y)
      end
    end)
  end

  function update()
    slow_move()
    collide.move(hero, input.axis("left", "right") * SPICE, 1, { map, world })
    if input.pressed "a" then
      boxes[#boxes + 1] = { x = rng.int(8, 36), y = stream:int(0, 20), w = 2, h = 2 }
      world:add(boxes[#boxes])
      if #boxes > 5 then world:remove(table.remove(boxes, 1)) end
      emitter:emit(24, 16, 9)
      beep:play()
    end
    if input.pressed "b" then
      map:set(rng.int(2, 5), 3, rng.chance(0.5) and "#" or nil)
      flow = map:flow(vec2(12, 4))
      carom.save("runs", hash)
    end
    if input.pressed "c" and space then
      bodies[#bodies + 1] = { x = rng.int(12, 36), y = 2, r = 2 }
      space:add(bodies[#bodies])
      if #bodies > 6 then space:remove(table.remove(bodies, 1)) end
    end
    if input.pressed "d" then
      gfx.target(canvas)
      gfx.circle(rng.int(0, 15), rng.int(0, 15), 3, gfx.hsv(rng.float(), 1, 1))
      gfx.target()
    end
    if input.pressed "r" then carom.restart() end
    if space then space:step(1 / 60) end
    for _, body in ipairs(bodies) do mix(body.x + body.y) end
    mix(hero.x + hero.y + SPICE + #collide.all(gfx.screen(), world) + carom.load("runs", 0))
    mix(flow and math.min(flow:distance(vec2(36, 12)) or 0, 999) or 0)
  end

  function draw()
    map:draw()
    emitter:draw()
    gfx.shape { hero, world, bodies }
  end]]

local KEYS = { "left", "right", "a", "a", "b", "c", "d" }

local function state_of(game)
  return { game:checksum(), #game:sounds(), game:voices(), game:get "hash, carom.frame(), rng.float()" }
end

local GAMES, TURNS = support.is_web and 2 or 5, 400
-- An emulator translates the JIT's code again after each rewind, and so would take half an hour over them all.
if os.getenv "CAROM_EMULATED" then GAMES, TURNS = 1, 60 end

local function play_with_rewinds(random)
  -- `actions` leads a new game to where this one is. Each has the step after which it happened.
  local game, actions, steps, spice = sim.source(GAME:format(1)), {}, 0, 1
  local function act(action)
    action(game)
    actions[#actions + 1] = { step = steps, spice = spice, run = action }
  end
  local function reload(to)
    spice = to
    act(function(it) assert(it:reload(GAME:format(to))) end)
  end
  for turn = 1, TURNS do
    local held = {}
    for index = 1, 2 do
      held[index] = random:chance(0.01) and "r" or KEYS[random:int(1, #KEYS)]
    end
    for _ = 1, random:int(1, 9) do
      steps = steps + 1
      act(function(it)
        it:press(held[1])
        it:tap(held[2])
        it:release(held[1])
        it:release(held[2])
      end)
    end
    -- A reload always leaves a checkpoint, however fast the machine is.
    if random:chance(0.02) then reload(random:int(1, 3)) end
    local back = math.min(steps, random:chance(0.02) and random:int(0, 60) or random:int(0, 5))
    game:rewind(back)
    steps = steps - back
    while actions[1] and actions[#actions].step > steps do
      actions[#actions] = nil
    end
    if (actions[1] and actions[#actions].spice or 1) ~= spice then
      local to = spice
      actions[#actions + 1] = { step = steps, spice = to, run = function(it) assert(it:reload(GAME:format(to))) end }
    end
    -- What was pressed in the last frame is released in the next, as in a game that has only played this far.
    for _, key in ipairs { "r", unpack(KEYS) } do
      game:release(key)
    end
    if turn % (TURNS / 2) == 0 then
      local replay, state = sim.source(GAME:format(1)), nil
      for _, action in ipairs(actions) do
        action.run(replay)
      end
      act(function(it) state = state_of(it) end)
      assert.same(state_of(replay), state)
    end
  end
end

for seed = 1, GAMES do
  it(("game %d comes out as a replay from its start does, after %d rewinds"):format(seed, TURNS), function()
    play_with_rewinds(rng.new(seed))
  end)
end

it("a game that reads the screen gets its pixels when it is simulated again", function()
  local game = sim.source [[
    sum = 0
    function draw()
      gfx.clear(carom.frame() % 200 + 1)
      if carom.frame() > 30 then sum = sum + gfx.get_pixel(0, 0) end
    end]]
  game:step(90)
  local sum = game:get "sum"
  game:step(20)
  game:rewind(20)
  assert.equal(sum, game:get "sum")
end)

it("saved data is what it was then, and is written again when it is next saved", function()
  local game = sim.source "function update() carom.save('n', carom.load('n', 0) + 1) end"
  game:step(10)
  assert(game:reload "function update() carom.save('n', carom.load('n', 0) + 2) end")
  game:step(10)
  game:rewind(5)
  assert.equal(20, game:get "carom.load 'n'")
end)
