-- The same game in every run, and a rewind that says so when it is not.

local support = require "support"

local function repeats(text)
  local scores = {}
  for run = 1, 4 do
    local game = sim.source(text, { seed = 1 })
    game:step(120)
    scores[run] = game:get "score"
    game:step()
    game:rewind(1)
    assert.equal(scores[run], game:get "score", "after a rewind")
    assert.equal(scores[1], scores[run], "in another run")
  end
end

describe("a set", function()
  local KEYS = {
    entities = "{ hp = rng.float() }",
    ["entities that differ deep down"] = "{ body = { at = vec2(rng.float(), 0) }, set = set }",
    closures = "(function(n) return function() return n end end)(rng.float())",
    coroutines = "coroutine.create(print)",
    objects = "rng.new(1)",
  }
  for name, key in pairs(KEYS) do
    it("of " .. name .. " is walked in the same order in every run", function()
      repeats(([[
        local set, count = {}, 0
        score = 0
        function update()
          for _ = 1, 3 do count = count + 1 set[%s] = count end
          for key, number in pairs(set) do
            score = (score * 31 + number) %% 1000003
            if rng.chance(0.05) then set[key] = nil end
          end
        end]]):format(key))
    end)
  end

  it("is freed although its keys refer to it", function()
    local game, edit = support.play(1, [[
      alive = setmetatable({}, { __mode = "k" })
      function init()
        for _ = 1, 200 do
          local set = {}
          set[{ set, 1 }], set[{ set, 2 }], alive[set] = true, true, true
          assert(select(2, pairs(set)(set)))
        end
      end
      function update() end]])
    -- Compiled code may hold a few, and a reload drops all compiled code.
    edit("update() end", "update() return end")
    game:eval "collectgarbage() collectgarbage()"
    assert.is_true(game:get "next(alive) == nil")
  end)
end)

it("pairs visits every item of a list, in a loop that has also met a table with names", function()
  for _ = 1, 40 do
    local game = sim.source [[
      local function count(t)
        local n = 0
        for _ in pairs(t) do n = n + 1 end
        return n
      end
      local function list(n)
        local t = {}
        for i = 1, n do t[i] = i end
        return t
      end
      for i = 1, 60 do count(list(i % 4)) end
      count { name = true }
      total = 0
      for i = 1, 70 do total = total + count(list(i % 7)) end]]
    assert.equal(10 * (0 + 1 + 2 + 3 + 4 + 5 + 6), game:get "total")
  end
end)

describe("a rewind is refused, and leaves the game as it was,", function()
  local function refused(text, message)
    local game = sim.source(text)
    game:step(50)
    local before = game:get "{ mark, carom.frame() }"
    assert.error_matches(function() game:rewind(5) end, message)
    assert.same(before, game:get "{ mark, carom.frame() }")
    game:step()
  end

  it("if a picture differs", function()
    refused(
      "function draw()\nif carom.frame() >= 7 then gfx.text(('%.9f'):format(carom.clock()), 0, 0) end end",
      "differently at frame %d+\n[^\n]*:2: carom.clock"
    )
  end)

  it("if only a variable differs", function()
    refused("local a = 1\n\nfunction update() mark = { { carom.clock() } } end", "frame %d+: mark%[1%]%[1%] was .*:3: ")
  end)

  it("if the game fails on the way", function()
    -- The first frames have to come before a deadline. On a slow machine, it tries again with a later one.
    local game, late
    local margin = 0.05
    repeat
      margin = margin * 2
      late = carom.clock() + margin
      game = sim.source(("function update() assert(carom.clock() < %.3f, 'late') end"):format(late))
    until pcall(game.step, game, 2)
    repeat
    until carom.clock() > late + 0.01
    assert.error_matches(function() game:rewind(1) end, "fails at frame 1: .*:1: late")
    assert.equal(2, game:get "carom.frame()")
  end)
end)

it("a checkpoint keeps what the clock gave before it, and without one the rewind is refused", function()
  local game = sim.source "local mark = carom.clock() function update() end"
  assert(game:reload "local mark = carom.clock() function update() return end")
  game:step(50)
  local mark = game:get "mark"
  game:rewind(5)
  assert.same({ mark, 45 }, game:get "{ mark, carom.frame() }")
end)

it("a rewind goes ahead where next, a weak table or a coroutine changes nothing", function()
  repeats [[
    local cache, record = setmetatable({}, { __mode = "k" }), { a = 1, b = 2, c = 3 }
    local walk = coroutine.wrap(function() for i = 1, 1e9 do coroutine.yield(i) end end)
    score = 0
    function update()
      cache[{}] = ("x"):rep(5000) .. score
      for _, value in next, record do score = score + value * 2 end
      score = score + walk()
    end]]
end)

it("a shake moves every layer of a frame alike", function()
  local game = sim.source [[
    function draw()
      for _, color in ipairs { "red", "lime" } do
        gfx.camera(0, 0, { shake = 8 })
        gfx.rect(0, 0, 20, 20, color)
      end
    end]]
  game:step()
  for i = 0, 60 * 60 do
    assert.not_equal(0xff0000, game:pixel(300 + i % 60, 160 + math.floor(i / 60)))
  end
end)

it("pairs keeps its order in a table of ids, whatever it gains and loses", function()
  local dice, ids, highest = rng.new(1), {}, 0
  for round = 1, 300 do
    for _ = 1, dice:int(0, 6) do
      highest = highest + dice:int(1, 3)
      ids[highest] = true
      ids[dice:int(1, highest)] = nil
    end
    if dice:chance(0.2) then ids[dice:int(-5, highest) + dice:int(0, 1) / 2] = true end
    ids.name = round % 50 == 0 or nil
    local walked, expected = {}, {}
    for key in pairs(ids) do
      walked[#walked + 1] = key
    end
    for key in next, ids do
      expected[#expected + 1] = key ~= "name" and key or nil
    end
    table.sort(expected)
    expected[#expected + 1] = ids.name and "name"
    assert.same(expected, walked)
  end
end)
