local support = require "support"
local refuses = support.refuses

describe("a game", function()
  it("runs its top level, init, and then timers, update and draw", function()
    local game = sim.source [[
      carom.config { rate = 10, width = 8 }
      log = { "top" }
      function init() table.insert(log, "init") carom.after(0.1, function() table.insert(log, "timer") end) end
      function update(dt) table.insert(log, dt) end
      function draw() table.insert(log, carom.frame()) end]]
    game:step(2)
    assert.same({ "top", "init", "timer", 0.1, 0, 0.1, 1 }, game:get("log"))
    assert.same(
      { 2, 0.2, 0.2, 8, 360 },
      game:get("{ carom.frame(), carom.time(), os.clock(), gfx.screen().w, gfx.height() }")
    )
  end)

  it("may overwrite any global without harm", function()
    local game = sim.source [[
      local shape = gfx.shape
      gfx, type, pairs, math.floor, string.format, collide.overlaps = nil
      function draw() shape({ x = 0, y = 0, w = 1, h = 1 }, "red") end]]
    game:step()
    assert.equal(0xff0000, game:pixel(0, 0))
  end)

  it("suggests the function that was meant", function()
    refuses('did you mean "circle"', function() gfx.cricle(1, 1, 1) end)
    refuses('did you mean "remove"', function() collide.world():remov {} end)
    assert.error_matches(function() sim.source("math.clmap(1, 2, 3)") end, 'did you mean "clamp"')
  end)

  it("restarts when its frame ends, with its saves", function()
    local game = sim.source [[
      runs = carom.load("runs", 0) + 1
      carom.save("runs", runs)
      function update() if carom.frame() == 2 then carom.restart() finished = true end end]]
    game:step(7)
    assert.same({ 3, 1 }, game:get("{ runs, carom.frame(), finished }"))
  end)
end)

describe("timers", function()
  local function calls(frames, code)
    local game = sim.source("calls = {} function note() calls[#calls + 1] = carom.frame() + 1 end " .. code)
    game:step(frames)
    return game:get("calls")
  end

  it("keep exact time, and take a returned period", function()
    assert.same({ 60 }, calls(200, "carom.after(1, note)"))
    assert.same({ 6, 12, 18 }, calls(20, "carom.every(0.1, note)"))
    assert.same({ 1, 1, 2, 2 }, calls(2, "carom.every(1 / 120, note)"))
    assert.same({ 6, 36, 66 }, calls(70, "carom.every(0.1, function() note() return 0.5 end)"))
  end)

  it("can be cancelled, also from within", function()
    assert.same({ 1 }, calls(9, "t = carom.every(0, function() note() t:cancel() end)"))
    assert.same({}, calls(9, "carom.after(0, carom.cancel_all) carom.after(0, note) carom.tween({}, {}, 0, nil, note)"))
  end)

  it("tween fields to their goals exactly", function()
    local game =
      sim.source "box = { x = 10, y = 1 } carom.tween(box, { x = 0.3 }, 1, 'in_quad', function() done = box.x end)"
    game:step(30)
    assert.near(10 - 9.7 / 4, game:get("box.x"), 1e-9)
    game:step(30)
    assert.same({ 0.3, 1 }, game:get("{ done, box.y }"))
    refuses('the field "z" of argument 1', carom.tween, { x = 1 }, { z = 1 }, 1)
  end)
end)

describe("input", function()
  local game
  before_each(function() game = sim.source "input.bind { Jump = { 'space', 'pad_a' } } function update() end" end)
  local function state(name)
    game:step()
    return game:get(("{ input.down %q, input.pressed %q, input.released %q }"):format(name, name, name))
  end

  it("tells held from pressed and released, and counts a tap within a frame", function()
    game:press("jump")
    assert.same({ true, true, false }, state("SPACE"))
    assert.same({ true, false, false }, state("jump"))
    game:release("space")
    assert.same({ false, false, true }, state("any"))
    game:press("pad2_a")
    game:release("pad2_a")
    assert.same({ true, true, true }, state("jump"))
    refuses('no key or action is named "spcae"; did you mean "space"?', input.down, "spcae")
  end)

  it("gives each player keys and a pad", function()
    game:press("a")
    game:axis("pad2_left_y", 0.6)
    game:axis("pad_right_x", 0.1)
    game:step()
    assert.same(vec2(-1, 0), game:get("input.direction(1)"))
    assert.near(0.5, game:get("input.direction(2).y"), 1e-9)
    assert.same(
      { -1, 0.6, vec2() },
      game:get("{ input.axis('a', 'd'), input.axis('pad_left_y'), input.stick('right') }")
    )
  end)

  it("has text and the wheel for one frame, and the mouse for good", function()
    game:type("né")
    game:wheel(-2)
    game:mouse(3, 4)
    for _, expected in ipairs { { "né", -2, vec2(3, 4) }, { "", 0, vec2(3, 4) } } do
      game:step()
      assert.same(expected, game:get("{ input.text(), input.wheel(), input.mouse() }"))
    end
  end)
end)

describe("audio", function()
  it("plays on game time, and is listed", function()
    local game = sim.source [[
      local beep = audio.tone { wave = "sine", freq = 220, length = 1 }
      function init() fast, loop = beep:play { pitch = 2, pan = -1 }, beep:play { loop = true } end]]
    game:step(29)
    assert.is_true(game:get("fast:playing()"))
    game:step(90)
    assert.same({ false, true }, game:get("{ fast:playing(), loop:playing() }"))
    game:eval("loop:stop()")
    assert.is_false(game:get("loop:playing()"))
    assert.same({ name = "sine 220 Hz", frame = 0, volume = 1, pitch = 2, pan = -1, loop = false }, game:sounds()[1])
  end)

  it("loads each kind of file, whole or as music", function()
    for _, kind in ipairs { "wav", "ogg", "mp3", "flac" } do
      assert.near(0.25, audio.sound("fixtures/sounds/beep." .. kind).length, 0.15)
      assert.is_true(audio.music("fixtures/sounds/beep." .. kind):playing())
    end
    refuses('cannot load "support.lua": it is not a whole WAV', audio.sound, "support.lua")
  end)
end)

describe("a save", function()
  it("comes back exactly", function()
    local value = { 0.1, 2 ^ 63, -1 / 0, 5e-324, "\0\255\r\n", [2.5] = false, [true] = { at = vec2(1, 2) } }
    carom.save("../a name", value)
    assert.same(value, carom.load("../a name"))
    assert.equal(vec2(2, 4), carom.load("../a name")[true].at * 2)
    carom.save("zero", -0.0)
    assert.equal(-1 / 0, 1 / carom.load("zero"))
    carom.save("zero", nil)
    assert.equal("default", carom.load("zero", "default"))
  end)

  it("refuses what is not plain data, by its place, and keeps the old value", function()
    local loop = { inner = {} }
    loop.inner[1] = loop
    carom.save("slot", 1)
    refuses("value.items[2] is a function", carom.save, "slot", { items = { 1, print } })
    refuses("value.inner[1] is a table that contains itself", carom.save, "slot", loop)
    assert.equal(1, carom.load("slot"))
  end)
end)

describe("a replay", function()
  it("visits keys in a fixed order", function()
    local keys = {}
    for key in pairs { b = 1, [10] = 1, a = 1, [-1] = 1, [2] = 1 } do
      keys[#keys + 1] = key
    end
    assert.same({ -1, 2, 10, "a", "b" }, keys)
  end)

  it("squares alike in the interpreter and in compiled code", function()
    local dice = rng.new(1)
    for _ = 1, 3000 do
      local x = dice:float(0, 1000)
      assert.equal(x * x, load("return (...) ^ 2")(x))
    end
  end)

  it("is what a rewind is made of: the same past, in silence, on today's code", function()
    local game, save = support.play(
      0,
      [[
      x, speed = 0, 1
      function update() x = x + speed * rng.float() * input.axis("a", "d") end
      function draw() gfx.rect(x, 0, 5, 5) end]]
    )
    game:press("d")
    game:step(20)
    game:set("speed", 5)
    game:step(20)
    local x, checksum = game:get("x"), game:checksum()
    game:step(9)
    save("5, 5)", "9, 9)")
    game:step(9)
    game:rewind(18)
    assert.same({ x, checksum, 40 }, { game:get("x"), game:checksum(), game:get("carom.frame()") })
    game:step()
    assert.equal(0xffffff, game:pixel(game:get("x") + 7, 7))
  end)

  it("from the first format still plays as recorded", function()
    local game = sim.load("fixtures/formats/game.lua", { replay = "fixtures/formats/version-1.rec" })
    game:step(20)
    game:rewind(15)
    assert.is_nil(game:finish())
    assert.same({ "from a save", "hi", true }, game:get("{ note, typed, x > 0 }"))
  end)

  it("from the second format still plays as recorded", function()
    local game = sim.load("fixtures/formats/game.lua", { replay = "fixtures/formats/version-2.rec" })
    game:step_until("carom.fullscreen() and not carom.focused()")
    assert.is_nil(game:finish())
    assert.same({ "ok", true }, game:get("{ typed, x > 0 }"))
  end)
end)
