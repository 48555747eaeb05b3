-- `carom.ui`, the pause menu, and fingers.
local support = require "support"

local OPTIONS = [[
  carom.config { width = 320, height = 180 }
  local ui = carom.ui
  clicks, volume, shake, level, name = 0, 0.5, false, "easy", ""
  function draw()
    gfx.clear("#3b5b7a")
    ui.panel({ title = "Options" }, function()
      if ui.button "Count" then clicks = clicks + 1 end
      volume = ui.slider("Volume", volume)
      shake = ui.toggle("Shake", shake)
      level = ui.choice("Level", level, { "easy", "hard" })
      name = ui.field("Name", name, { max = 4 })
      ui.row(function()
        if ui.button("Locked", { enabled = false }) then clicks = 100 end
        ui.button("Back", { tip = "Leaves the options." })
      end)
    end)
  end
]]

local function start(text, options)
  local game = sim.source(text, options)
  game:step(2)
  return game
end

local function tap_each(game, keys)
  for key in keys:gmatch("%S+") do
    game:tap(key)
    game:step()
  end
end

describe("a panel", function()
  it("works with keys alone", function()
    local game = start(OPTIONS)
    tap_each(game, "enter down right down space down left down")
    game:type("héllo")
    game:step()
    tap_each(game, "left backspace")
    assert.same({ 1, 0.6, true, "hard", "hél" }, game:get("{ clicks, volume, shake, level, name }"))
    game:snapshot("options")
  end)

  it("works with a finger, and ignores a widget that is disabled", function()
    local game = start([[
      function draw() if carom.ui.button("A", { box = { x = 0, y = 0, w = 40, h = 20 } }) then hit = true end end
    ]])
    game:touch(1, 10, 10)
    game:step()
    assert.is_nil(game:get("hit"))
    game:touch(1)
    game:step()
    assert.same({ true, "touch" }, game:get("{ hit, input.device() }"))
    game = start(OPTIONS)
    game:click("Locked")
    assert.equal(0, game:get("clicks"))
  end)

  it("lists what is on the screen for a label that is not", function()
    local game = start(OPTIONS)
    support.refuses("Volume", game.click, game, "Cuont")
  end)

  it("keeps its focus and takes new code at a reload", function()
    local game, edit = support.play(2, OPTIONS)
    tap_each(game, "down")
    edit('"Volume", volume', '"Volume", volume, { step = 0.25 }')
    tap_each(game, "right")
    assert.equal(0.75, game:get("volume"))
  end)

  it("goes back with a rewind, and plays the same in a sync test", function()
    local game = start(OPTIONS, { sync_test = true })
    tap_each(game, "down right")
    local frame = game:get("carom.frame()")
    local picture = game:checksum()
    tap_each(game, "right down space")
    game:rewind(game:get("carom.frame()") - frame)
    assert.equal(picture, game:checksum())
    tap_each(game, "left")
    assert.same({ 0.5, false }, game:get("{ volume, shake }"))
  end)

  it("says how to tell two widgets apart", function()
    local game = sim.source "function draw() carom.ui.button 'OK' carom.ui.button 'OK' end"
    local _, message = pcall(game.step, game)
    assert.matches('two widgets are called "OK"; give each its own id', message, 1, true)
  end)

  it("is closed by an error inside it", function()
    local failing = OPTIONS:gsub("ui.panel", function()
      return "pcall(ui.panel, {}, function() ui.row(function() ui.button 'Count' error 'no' end) end) ui.panel"
    end)
    assert.equal(start(OPTIONS):checksum(), start(failing):checksum())
  end)

  it("hides an area under it from the pointer", function()
    local game = start([[
      function draw()
        if carom.ui.area("ground", gfx.screen()).clicked then hits = (hits or 0) + 1 end
        carom.ui.panel({ box = { x = 0, y = 0, w = 100, h = 100 } }, function() end)
      end
    ]])
    game:click(50, 50)
    game:click(150, 50)
    assert.equal(1, game:get("hits"))
  end)
end)

describe("a list", function()
  local LIST = [[
    function draw()
      carom.ui.scroll("list", 100, function()
        for index = 1, 30 do
          if carom.ui.button("Item " .. index) then chosen = index end
        end
      end, { box = { x = 0, y = 0, w = 200, h = 100 } })
    end
  ]]

  it("follows the focus", function()
    local game = start(LIST)
    tap_each(game, string.rep("down ", 19))
    game:click("Item 20")
    assert.equal(20, game:get("chosen"))
    support.refuses("Item 20", game.click, game, "Item 1")
  end)

  it("follows a drag, which clicks nothing, and the wheel", function()
    local game = start(LIST)
    game:drag(50, 95, 50, 5)
    assert.is_nil(game:get("chosen"))
    game:click(50, 8)
    local after_drag = game:get("chosen")
    assert.is_true(after_drag > 1)
    game:wheel(-3)
    game:click(50, 8)
    assert.is_true(game:get("chosen") > after_drag)
  end)
end)

describe("the pause menu", function()
  local GAME = [[
    carom.config { width = 320, height = 180, menu = true }
    input.bind { fire = { "x" }, jump = { "space", "pad_a" } }
    jumps, ticks = 0, 0
    function init() carom.every(0.1, function() ticks = ticks + 1 end) end
    function update() if input.pressed("jump") then jumps = jumps + 1 end end
    function draw() gfx.clear("#3b5b7a") end
  ]]

  local function listen_for_jump()
    local game = start(GAME)
    game:tap("escape")
    game:click("Controls")
    game:click("Jump: Space")
    return game
  end

  it("stops timers, and keeps the key that closes it from the game", function()
    local game = start(GAME)
    game:tap("escape")
    game:step(60)
    game:snapshot("paused")
    tap_each(game, "space")
    assert.same({ 0, 0 }, game:get("{ jumps, ticks }"))
    tap_each(game, "space")
    assert.equal(1, game:get("jumps"))
  end)

  it("exchanges the keys of two actions, and saves them", function()
    local game = listen_for_jump()
    tap_each(game, "x")
    local BINDINGS = "{ input.bindings('jump'), input.bindings('fire') }"
    assert.same({ { "x", "pad_a" }, { "space" } }, game:get(BINDINGS))
    local again = start(GAME, { saves = { ["carom.menu"] = game:get("carom.load('carom.menu')") } })
    assert.same({ { "x", "pad_a" }, { "space" } }, again:get(BINDINGS))
    game:click("Reset")
    assert.same({ { "space", "pad_a" }, { "x" } }, game:get(BINDINGS))
  end)

  it("takes no key that the system keeps", function()
    local game = listen_for_jump()
    tap_each(game, "f5 f11 pad_start escape")
    assert.same({ "space", "pad_a" }, game:get("input.bindings('jump')"))
  end)

  it("saves the volume, and ignores settings that make no sense", function()
    local game = start(GAME, { saves = { ["carom.menu"] = { music = 7, bindings = { jump = "no such key" } } } })
    tap_each(game, "escape down left")
    assert.same({ 0.9, "space" }, game:get("{ carom.load('carom.menu').music, input.bindings('jump')[1] }"))
  end)

  it("shows the game's own widgets", function()
    local game = start("carom.config { menu = function() easy = carom.ui.toggle('Easy', easy) end }")
    game:tap("pad_start")
    game:click("Easy")
    assert.is_true(game:get("easy"))
  end)
end)

describe("input", function()
  it("names an action for the device that was used last", function()
    local game = start("input.bind { jump = { 'space', 'pad_a' } }")
    local REPORT = "{ input.device(), input.label('jump'), input.connected(1), carom.locale() }"
    assert.same({ "keyboard", "Space", false, "en" }, game:get(REPORT))
    game:tap("pad_b")
    assert.same({ "pad", "A", true, "en" }, game:get(REPORT))
  end)

  it("replays fingers after a rewind", function()
    local game = start([[
      total = 0
      function update()
        for _, touch in ipairs(input.touches()) do total = total + touch.id * touch.x end
      end
    ]], { sync_test = true })
    game:touch(1, 5, 0)
    game:touch(2, 7, 0)
    game:step(2)
    game:touch(1)
    game:step(3)
    game:rewind(1)
    assert.equal(3 * 5 + 4 * 14, game:get("total"))
  end)
end)

describe("drawing", function()
  local function picture_of(code)
    return start("function draw() gfx.clear('black') " .. code .. " end"):checksum()
  end

  it("makes a rounded rect a rect with no radius, and a circle with the most", function()
    assert.equal(picture_of "gfx.rect(-5, 7, 40, 30, 'red')", picture_of "gfx.rounded(-5, 7, 40, 30, 0, 'red')")
    assert.equal(picture_of "gfx.circle(15, 27, 20, 'red')", picture_of "gfx.rounded(-5, 7, 40, 40, 99, 'red')")
  end)

  it("aligns text about its y", function()
    local _, height = gfx.text_size("a\nb")
    local moved = picture_of(string.format("gfx.text('a\\nb', 9, 50 - %d)", height))
    assert.equal(moved, picture_of "gfx.text('a\\nb', 9, 50, 'white', { valign = 'bottom' })")
  end)
end)
