-- scripts/dungeon, played.
local function begin(seed)
  local game = sim.load("../scripts/dungeon", { seed = seed })
  game:step()
  for _ = 1, 3 do
    game:tap("enter")
    game:step(15)
  end
  return game
end

-- Where the knight should head, and whether to strike: at a slime that is near, or else along the path to the goal.
local ADVICE = [[
  local play = require("play")
  local hero, level = play.hero, play.level
  for _, slime in ipairs(level.slimes) do
    local gap = vec2(slime) - hero
    if gap:length() < 30 and collide.sees(hero, slime, level.map) then
      local is_facing = gap:normalize():dot(hero.aim) > 0.7
      return { is_facing and 0 or gap.x, is_facing and 0 or gap.y, gap:length() < 20 }
    end
  end
  local goal = level.key or level.stairs
  local point = level.map:path(hero, goal)[1] or goal
  return { point.x - hero.x, point.y - hero.y, require("dialogue").line ~= nil }
]]

it("is won by a knight who follows the paths and strikes what comes near", function()
  local game = begin(1)
  game:eval("function draw() end") -- Lighting thousands of frames would take most of the time.
  for turn = 1, 3000 do
    local dx, dy, strikes = unpack(game:eval(ADVICE))
    local keys = { left = dx < -2, right = dx > 2, up = dy < -2, down = dy > 2, space = strikes and turn % 2 == 0 }
    for key, is_down in pairs(keys) do
      game[is_down and "press" or "release"](game, key)
    end
    game:step(2)
    if game:get("heading") then break end
  end
  assert.same({ "YOU WIN", 3 }, game:get("{ heading, play.depth }"))
end)

it("has a way to the key and the stairs on every floor", function()
  local game = begin(2)
  assert.is_true(game:eval([[
    for _ = 1, 30 do
      local level = require("level")(3)
      local flow = level.map:flow(level.start)
      if flow:distance(level.key) + flow:distance(level.stairs) == math.huge then return false end
    end
    return true
  ]]))
end)

it("has slimes that find a knight who stands still, and starts again after the fall", function()
  local game = begin(3)
  game:eval("play.hero.hearts, play.hero.x, play.hero.y = 1, play.level.key:unpack() play.level.key = nil")
  game:step_until("heading", 600)
  assert.equal("YOU FELL", game:get("heading"))
  game:tap("enter")
  assert.same({ 5, 1 }, game:get("{ play.hero.hearts, play.depth }"))
end)

it("keeps the volume and the keys that are chosen in the menu", function()
  local game = begin(1)
  for key in ("escape down left left"):gmatch("%S+") do
    game:tap(key)
    game:step()
  end
  game:click("Controls")
  game:click("North: Up")
  game:tap("i")
  game:step()
  game:snapshot("menu")
  game:click("Back")
  game:click("Resume")
  local y = game:get("play.hero.y")
  game:press("i")
  game:step(5)
  assert.is_true(game:get("play.hero.y") < y)
  local again = sim.load("../scripts/dungeon", { saves = { ["carom.menu"] = game:get("carom.load('carom.menu')") } })
  assert.same({ 0.8, "i" }, again:get("{ audio.volume(nil, 'music'), input.bindings('north')[1] }"))
end)
