-- The games in scripts/, played.
local function load(name, seed)
  return sim.load("../scripts/" .. name, { seed = seed or 1 })
end

describe("Breakout", function()
  -- Meets the ball off centre, by an amount that keeps changing, so that it reaches every brick.
  local function follow(game, frames, is_done)
    for frame = 1, frames do
      game:mouse(game:get("ball.x") + 12 * math.sin(frame / 97), 170)
      if game:get("state") == "serve" then
        game:tap("space")
      else
        game:step()
      end
      if is_done() then return true end
    end
  end

  it("is cleared by a paddle that follows the ball, and the next level is faster", function()
    local game = load("breakout.lua")
    assert.is_true(follow(game, 20000, function() return game:get("level") == 2 end))
    assert.same({ 3, 1800, 60 }, game:get("{ lives, score, #bricks }"))
    game:tap("mouse_left")
    assert.near(130 * 1.15, game:get("vec2(ball.vx, ball.vy):length()"), 1e-6)
    assert.is_true(#game:sounds() > 60)
  end)

  it("sends the ball toward the side of the paddle that it lands on", function()
    for _, side in ipairs { -1, 1 } do
      local game = load("breakout.lua")
      game:eval(("state, ball.x, ball.y, ball.vx, ball.vy = 'play', 160 + %d * 15, 160, 0, 130"):format(side))
      game:step_until("ball.vy < 0", 10)
      assert.equal(side, math.sign(game:get("ball.vx")))
    end
  end)

  it("keeps the ball in the court and moving at any speed", function()
    for _, level in ipairs { 1, 20, 40, 70 } do
      local game = load("breakout.lua", level)
      game:eval("level, lives, paddle.w, paddle.x = " .. level .. ", 1, 316, 2")
      follow(game, 600, function()
        local ball = game:get("ball")
        assert.is_true(ball.x >= 5 and ball.x <= 315 and ball.y >= 17 and ball.y <= 165 and ball.vy ~= 0)
      end)
      assert.is_true(game:get("score") > 0)
    end
  end)

  it("ends after three misses, and starts again", function()
    local game = load("breakout.lua")
    for lives = 2, 0, -1 do
      game:tap("space")
      game:set("ball.y", 400)
      game:step(2)
      assert.equal(lives, game:get("lives"))
    end
    game:snapshot("game-over")
    game:tap("space")
    assert.same({ "serve", 3 }, game:get("{ state, lives }"))
  end)
end)

describe("Asteroids", function()
  it("splits a rock that is shot, and wraps the ship round", function()
    local game = load("asteroids.lua")
    game:step()
    game:eval("rocks[1].x, rocks[1].y = 320, 80")
    game:tap("space")
    game:step_until("score > 0", 30)
    assert.equal(5, game:get("#rocks"))
    game:eval("ship.x, ship.vx = 647, 120")
    game:step()
    assert.is_true(game:get("ship.x") < 0)
  end)
end)

describe("Stealth", function()
  it("catches a player in the light, but not one behind a wall", function()
    local game = load("stealth.lua")
    game:step(600)
    assert.equal(0, game:get("alarm"))
    game:eval("player.x, player.y = (guards[3] + vec2.from_angle(guards[3].facing, 13)):unpack()")
    game:step_until("outcome", 40)
    assert.equal("CAUGHT", game:get("outcome"))
  end)

  it("opens the door once the gems are taken", function()
    local game = load("stealth.lua")
    for _, place in ipairs { "door", "gems[1]", "gems[1]", "gems[1]", "door" } do
      assert.is_nil(game:get("outcome"))
      game:eval("player.x, player.y = collide.center(" .. place .. "):unpack()")
      game:step()
    end
    assert.equal("ESCAPED", game:get("outcome"))
  end)
end)

describe("Survivors", function()
  it("has thousands of enemies that crowd but do not stack", function()
    local game = load("survivors.lua")
    game:step(2400)
    assert.is_true(game:get("#enemies") > 3000 and game:get("kills") > 500)
    local deepest = game:eval([[
      local deepest = 0
      for a, b in collide.pairs(enemies) do
        local share = collide.contact(a, b).depth / (a.r + b.r)
        if vec2.distance(a, player) < 370 then deepest = math.max(deepest, share) end
      end
      return deepest
    ]])
    assert.is_true(deepest > 0 and deepest < 0.5, deepest)
  end)
end)

describe("the platformer", function()
  it("is played to its flag, over the hill, the spikes, the lift and the ledges, and keeps the time", function()
    local game = load("platformer")
    local function run_to(x)
      game:press("right")
      game:step_until("hero.x >= " .. x, 300)
    end
    local function jump(is_running)
      if not is_running then game:release("right") end
      game:press("jump")
      game:step(2)
      game:step_until("hero.airtime == 0", 120)
      game:release("jump")
      game:step()
    end
    local function wait_for(expression)
      game:release("right")
      game:step_until(expression, 300)
    end

    run_to(190)
    assert.near(144 - 12, game:get("hero.y"), 1e-6)
    run_to(268)
    jump(true)
    run_to(398)
    wait_for("lifts[1].x < 419")
    run_to(428)
    wait_for("lifts[1].x > 533")
    assert.equal(164, game:get("hero.y"))
    run_to(668 + 30)
    wait_for("hero.vx == 0")
    game:snapshot("ledges")
    run_to(700)
    jump(false)
    assert.equal(128 + 32 - 12, game:get("hero.y"))
    jump(false)
    run_to(744)
    jump(true)
    run_to(860)
    jump(true)
    game:step_until("is_finished", 200)
    assert.equal(game:get("seconds"), game:get("carom.load('best')"))
    local best = game:get("best")
    game:tap("space")
    assert.same({ best, false }, game:get("{ best, is_finished }"))
  end)
end)

describe("Slingshot", function()
  if not physics then return pending("needs the physics feature") end

  it("stands until it is hit", function()
    local game = load("slingshot.lua")
    game:step(600)
    assert.equal(3, game:get("#targets"))
    game:mouse(32, 275)
    game:tap("mouse_left")
    game:step_until("#targets < 3", 300)
    assert.equal(4, game:get("stones_left"))
  end)
end)

describe("sumo", function()
  it("lets a third player join with a pad, and gives the round to the last one on the ice", function()
    local game = load("sumo.lua")
    game:step(10)
    assert.equal(2, game:get("#on_ice"))
    game:tap("pad3_a")
    assert.equal(3, game:get("#on_ice"))
    game:press("a")
    game:press("right")
    game:step_until("banner", 600)
    assert.same({ "Gold wins the round", 1 }, game:get("{ banner, players[3].wins }"))
    game:step(125)
    assert.same({ 3, true }, game:get("{ #on_ice, banner == nil }"))
  end)
end)

describe("a scripted play", function()
  local CHECKSUMS = {
    ["asteroids.lua"] = "441e93bdcf581c78",
    ["breakout.lua"] = "eee76eb05bd563d9",
    ["dungeon"] = "505b1548d89bbf57",
    ["platformer"] = "b011a4e28d7d152c",
    ["slingshot.lua"] = physics and "eaf21a251a5275b7",
    ["stealth.lua"] = "41ae51796055f9af",
    ["sumo.lua"] = "78b50031452e0994",
    ["survivors.lua"] = "1f09e1b46c863e0f",
    ["twenty_one.lua"] = "34cc9e470a7338f0",
  }
  for name, checksum in pairs(CHECKSUMS) do
    it("of " .. name .. " always ends on the same picture", function()
      local game, player = load(name), rng.new(5)
      for _ = 1, 90 do
        local key = player:pick { "left", "right", "right", "up", "down", "space", "mouse_left" }
        game[player:pick { "press", "release" }](game, key)
        game:mouse(player:int(0, 120), player:int(240, 300))
        game:step(10)
      end
      assert.equal(checksum, game:checksum())
    end)
  end
end)
