-- The bot, on games with planted faults, and on the platformer.

local support = require "support"

local is_slow = support.is_web or os.getenv "CAROM_EMULATED"
local TOO_SLOW = "it takes minutes with no JIT, or in an emulator"

local function explore(name, options)
  return sim.explore("fixtures/planted/" .. name .. ".lua", options)
end

it("finds an error that takes a long hold and a chord, in a game that also quits and restarts", function()
  local result = explore("chord", { frames = 100000 })
  assert.same({ "error", 122 }, { result.found, result.frames })
  assert.matches("chord.lua:5: the shield is in the way", result.message)
  assert.error_matches(function() result.game:step() end, "the shield")
end)

it("finds a false check with the mouse, and gives a game that can be rewound from there", function()
  local result = explore("shop", { check = { "true", "purse.coins >= 0" } })
  assert.same({ "check", "the check `purse.coins >= 0` is false" }, { result.found, result.message })
  assert.same({ -1, result.frames }, result.game:get "{ purse.coins, carom.frame() }")
  assert.is_true(result.frames <= 6)
  result.game:rewind(1)
  assert.equal(1, result.game:get "purse.coins")
end)

it("uses the wheel, sticks and typing, and paints for a game that reads the screen", function()
  local result = explore("others", { frames = 20000 })
  assert.same({ "error", 6 }, { result.found, result.frames })
end)

it("clicks, drags and types in widgets", function()
  assert.matches("the shop is out of stock", explore("widgets", { frames = 20000 }).message)
end)

it("goes back the way it came, when what is tracked says that it has something new", function()
  if is_slow then return pending(TOO_SLOW) end
  local result = explore("maze", { track = "column, row, has_key", goal = "is_out" })
  assert.equal("goal", result.found)
  assert.is_true(result.game:get "is_out")
  assert.is_nil(explore("maze", { frames = result.searched, goal = "is_out" }).found)
end)

it("gives the same result for the same seed", function()
  local function outcome(seed)
    local result = explore("maze", { track = "column, row", goal = "column == 7", seed = seed })
    return { result.searched, result.frames }
  end
  assert.same(outcome "a", outcome "a")
  assert.not_same(outcome "a", outcome "b")
end)

it("says how far it went when it finds nothing", function()
  local result = explore("maze", { frames = 300, check = "row > 1" })
  assert.same({ 300, "nothing was found in 300 frames" }, { result.frames, result.message })
  assert.same({ nil, 0 }, { result.found, result.game:get "carom.frame()" })
end)

it("names an expression that is wrong", function()
  for message, options in pairs {
    ["the check `row >` is not an expression"] = { check = "row >" },
    ["the goal ` ` is not an expression: it is empty"] = { goal = " " },
    ["the goal `rwo.x` could never be worked out: attempt to index"] = { goal = "rwo.x", frames = 50 },
    ["the track `ROWS` could never be worked out: a table cannot be tracked"] = { track = "ROWS", frames = 50 },
    ['option "check" must be a string'] = { check = 3 },
  } do
    assert.error_matches(function() explore("maze", options) end, message)
  end
end)

it("finishes the platformer, with no help but what to track", function()
  if is_slow then return pending(TOO_SLOW) end
  local check = {
    "collide.overlaps(hero, map:tiles 'platform') or not collide.overlaps(hero, map)",
    "hero.x >= 0 and hero.x + hero.w <= map.w",
  }
  local options = { frames = 100000, track = "hero.x, hero.y", goal = "is_finished", check = check }
  local result = sim.explore("../scripts/platformer", options)
  assert.equal("goal", result.found, result.message)
  assert.is_true(result.game:get "is_finished")
end)
