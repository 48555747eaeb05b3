-- Timers, input, music, walking and text do what a game means by them.

it("one press ends one wait", function()
  local game = sim.source [[
    page = 0
    carom.run(function()
      while true do
        carom.wait(function() return input.pressed "enter" end)
        page = page + 1
      end
    end)
    function update() end]]
  game:step()
  game:tap "enter"
  game:step(3)
  assert.equal(1, game:get "page")
end)

it("a newer tween takes over only the fields that it names", function()
  local game = sim.source "box = { x = 0, y = 0 } function update() end"
  game:eval "carom.tween(box, { x = 50, y = 50 }, 1)"
  game:step(10)
  game:eval "carom.tween(box, { x = -5 }, 0.1)"
  game:step(60)
  assert.same({ x = -5, y = 50 }, game:get "box")
end)

it("chains of waits and of timers do not drift", function()
  local game = sim.source [[
    waits, timers = 0, 0
    local function again() timers = timers + 1 carom.after(0.07, again) end
    function init()
      carom.after(0.07, again)
      carom.run(function() while true do carom.wait(0.07) waits = waits + 1 end end)
    end
    function update() end]]
  game:step(422)
  assert.same({ 100, 100 }, { game:get "waits, timers" })
end)

it("an action is released when its last key is", function()
  local game = sim.source [[
    input.bind { fire = { "j", "k" } }
    releases = 0
    function update() if input.released "fire" then releases = releases + 1 end end]]
  game:press "j"
  game:press "k"
  for count, key in ipairs { "j", "k" } do
    game:step()
    game:release(key)
    game:step()
    assert.equal(count - 1, game:get "releases")
  end
end)

it("a translucent outline blends once", function()
  gfx.clear "black"
  gfx.text("W8", 4, 4, "black", { outline = "#00ff0040" })
  local greens = {}
  for index = 0, 30 * 30 do
    greens[select(2, gfx.split(gfx.get_pixel(index % 30, math.floor(index / 30))))] = true
  end
  assert.same({ [0] = true, [64] = true }, greens)
end)

it("stopping the music also stops a track that is fading out", function()
  local game = sim.source "function init() first = audio.music 'fixtures/sounds/beep.wav' end function update() end"
  game:eval "second = audio.music('fixtures/sounds/beep.ogg', { fade = 9 })"
  game:step(5)
  game:eval "audio.music()"
  game:step(5)
  assert.same({ false, false }, { game:get "first:playing(), second:playing()" })
end)

describe("a walker", function()
  local function walk(body, speed, level, options)
    local hits
    for _ = 1, 120 do
      hits = collide.walk(body, speed, 2, level, options)
    end
    return hits
  end

  it("gets through a doorway with a sill, however high it can step", function()
    local level = { { x = -50, y = 0, w = 500, h = 9 }, { x = 30, y = -2, w = 400, h = 2 },
      { x = 30, y = -90, w = 400, h = 79 } }
    for step = 2, 30, 4 do
      local body = { x = 0, y = -8, w = 6, h = 8 }
      walk(body, 1, level, { step = step })
      assert.near(120, body.x, 1e-6)
    end
  end)

  it("has ground at the bottom of a steep V", function()
    local level = { { vertices = { -30, 0, 0, 90, -30, 90 } }, { vertices = { 30, 0, 30, 90, 0, 90 } } }
    assert.truthy(walk({ x = 1, y = 0, r = 5 }, 0, level).ground)
  end)
end)
