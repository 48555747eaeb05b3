-- Tasks, paths, animation, light, text, menus and data: each by itself, and then with reload and rewind.
local support = require("support")
local play, refuses = support.play, support.refuses

describe("a task", function()
  it("waits for frames, seconds, timers and conditions", function()
    local game = play(
      40,
      [[log = {}
      local function note() log[#log + 1] = carom.frame() end
      function init()
        carom.after(0.25, function() due = carom.frame() end)
        task = carom.run(function()
          carom.wait(0.25) note()
          carom.wait() note()
          carom.wait(carom.after(0.1, note)) note()
          carom.wait(function() return carom.frame() >= 30 end) note()
        end)
      end
      function update() end]]
    )
    local due = game:get("due")
    assert.same({ due, due + 1, due + 7, due + 7, 30 }, game:get("log"))
    assert.is_true(game:get("task:is_over()"))
  end)

  it("stands still under freeze, unless it ignores it", function()
    local game = play(
      10,
      [[counts = { 0, 0 }
      local function count(i) while true do carom.wait() counts[i] = counts[i] + 1 end end
      function init() carom.run(count, 1) carom.run(count, 2):ignore_freeze() carom.freeze(true) end
      function update() end]]
    )
    assert.same({ 0, 10 }, game:get("counts"))
  end)

  it("of the top level is not started twice by a save, and takes the new code", function()
    local game, edit =
      play(5, "n = 0 carom.run(function() while true do carom.wait() n = n + 1 end end) function update() end")
    edit("n + 1", "n + 100")
    game:step(5)
    assert.equal(5 + 5 * 100, game:get("n"))
  end)

  it("that failed names its line, and goes on from its wait in the new code", function()
    local game, edit = play(
      1,
      [[runs = 0
      local function scene(by) runs = runs + by carom.wait(0.1)
        result = nothing.x
      end
      function init() carom.run(scene, 2) end
      function update() end]]
    )
    assert.matches(":3: ", select(2, pcall(game.step, game, 20)))
    edit("nothing.x", "'mended'")
    game:step(20)
    assert.same({ 2, "mended" }, game:get("{ runs, result }"))
  end)

  it("is the only place to wait", function() refuses("only a task can wait", carom.wait, 1) end)
end)

describe("a path", function()
  local legend = { ["#"] = { solid = true }, ["~"] = { cost = 3 } }

  it("follows `set`, where a flow keeps the map as it was", function()
    local map, from, to = carom.tilemap { columns = 3, rows = 1, size = 10, legend = legend }, vec2(5, 5), vec2(25, 5)
    local flow = map:flow(to)
    map:set(2, 1, "~")
    assert.same({ { vec2(15, 5), to }, 40 }, { map:path(from, to) })
    map:set(2, 1, "#")
    assert.is_nil(map:path(from, to))
    assert.same({ 20, vec2(1, 0) }, { flow:distance(from), flow:direction(from) })
    assert.same({ math.huge, vec2() }, { map:flow(to):distance(from), map:flow(to):direction(from) })
  end)

  it("takes a cost that is edited", function()
    local game, edit = play(
      1,
      [[local map = carom.tilemap { text = ".~", size = 10, legend = { ["~"] = { cost = 3 } } }
      function update() cost = select(2, map:path(vec2(5, 5), vec2(15, 5))) end]]
    )
    edit("cost = 3", "cost = 4")
    game:step()
    assert.equal(40, game:get("cost"))
  end)

  it("refuses a cost below zero", function()
    local map = carom.tilemap { text = "~", legend = { ["~"] = { cost = -1 } } }
    refuses('the cost of tile "~"', map.path, map, vec2(), vec2())
  end)
end)

describe("an animation", function()
  local function bytes_of(name) return carom.read_file("fixtures/images/" .. name .. ".aseprite") end

  it("has an Aseprite file's durations, directions and slices", function()
    local blink, seen = gfx.animation("fixtures/images/blink.aseprite"), {}
    for i, time in ipairs { 0, 0.1, 0.3, 0.6, 0.8 } do
      seen[i] = blink:frame(time, "bounce"):get_pixel(0, 0)
    end
    assert.same({ 0xff0000, 0x00ff00, 0x0000ff, 0x00ff00, 0xff0000 }, seen)
    assert.same({ 0.6, 0.8 }, { blink:length(), blink:length("bounce") })
    assert.same({ x = 1, y = 0, w = 1, h = 2 }, blink:slice("eye"))
    refuses('no tag is named "bounse"', blink.frame, blink, 0, "bounse")
  end)

  it("comes back to the first frame of a ping-pong that plays once", function()
    assert.equal(0xff0000, gfx.animation("fixtures/images/blink.aseprite"):frame(9, "bounce", "once"):get_pixel(0, 0))
  end)

  it("loads from a JSON sheet, and follows the sheet's image through a reload and a rewind", function()
    local game = sim.source [[
      local sheet = gfx.animation "fixtures/images/sheet.json"
      function draw() gfx.sprite(sheet:frame(0, "corner"), 0, 0) end]]
    game:step(2)
    assert.equal(0xff0000, game:pixel(1, 0))
    assert(game:reload(bytes_of "blink-edited", "fixtures/images/blink.aseprite"))
    game:step(2)
    game:rewind(1)
    assert.equal(0xffff00, game:pixel(1, 0))
  end)

  it("follows its file, as does a frame that the game holds, and outlives any damage to it", function()
    local game, file = sim.load("fixtures/images/blink.lua"), "blink.aseprite"
    game:step()
    assert.same({ true }, { game:reload(bytes_of("blink-edited"), file) })
    game:step()
    assert.same({ 0xffff00, 1 }, { game:pixel(0, 0), game:get("blink:length()") })
    local dice, good, refused = rng.new(1), bytes_of("blink"), 0
    for _ = 1, 150 do
      local at = dice:int(1, #good)
      local rest = dice:chance(0.2) and "" or good:sub(at + 1)
      local is_fine, message = game:reload(good:sub(1, at - 1) .. string.char(dice:int(0, 255)) .. rest, file)
      if not is_fine then
        refused = refused + 1
        assert.matches(file, message, 1, true)
        assert.is_nil(message:find("internal error"), message)
      end
      game:step()
    end
    assert.is_true(refused > 20)
  end)
end)

describe("drawing", function()
  local function row(y, count)
    local colors = {}
    for x = 0, count - 1 do
      colors[x + 1] = gfx.get_pixel(x, y)
    end
    return colors
  end

  before_each(function()
    gfx.mask()
    gfx.clip()
    gfx.clear("black")
  end)

  it("keeps an effect within the mask, grown by its margin, and the clip", function()
    gfx.clear(0x808080)
    gfx.mask({ x = 2, y = 0, w = 2, h = 9 }, 1)
    gfx.clip(0, 0, 4, 9)
    gfx.effect("grade", { brightness = 0.5 })
    assert.same({ 0x808080, 0x404040, 0x404040, 0x404040, 0x808080 }, row(4, 5))
  end)

  it("samples a gradient and a glow at the centres of pixels", function()
    gfx.gradient(0, 0, 1, 2, 0x000000, 0x0000c8)
    gfx.glow(20.5, 0.5, 10, 0xc80000)
    assert.same({ 50, 150 }, { (gfx.get_pixel(0, 0)), (gfx.get_pixel(0, 1)) })
    assert.near(50, gfx.get_pixel(25, 0) / 0x10000, 1)
  end)

  it("fills, recolours and slices images", function()
    local image = gfx.image { text = "aba\nbbb\naba", palette = { a = 0xff0000, b = 0x0000ff } }
    gfx.panel(image:recolor { [0xff0000] = 0x00ff00 }, 0, 0, 5, 5, 1)
    assert.same({ 0x00ff00, 0xff, 0xff, 0xff, 0x00ff00, 0 }, row(4, 6))
    gfx.sprite(image, 0, 9, { fill = "white" })
    assert.same({ 0xffffff, 0xffffff, 0xffffff, 0 }, row(9, 4))
  end)

  it("lays runs out as one text, in a font from a grid", function()
    local image = gfx.image { text = "a.aa", palette = { a = "white" } }
    local font = gfx.font { image = image, w = 2, h = 1, chars = "xy" }
    gfx.text({ "x", { "yy", 0x00ff00 } }, 0, 0, 0xff0000, { font = font, reveal = 2, shadow = 0x0000ff })
    assert.same({ { 0xff0000, 0, 0x00ff00, 0x00ff00, 0 }, { 0, 0xff, 0, 0xff, 0xff } }, { row(0, 5), row(1, 5) })
    assert.same({ gfx.text_size("Find the key") }, { gfx.text_size { "Find the ", { "key", "gold" } } })
  end)
end)

describe("for menus,", function()
  it("a held key repeats after a delay", function()
    local game = play(0, "log = {} function update() log[#log + 1] = input.repeated('a', 0.1, 0.05) and 1 or 0 end")
    game:press("a")
    game:step(11)
    assert.same({ 1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0 }, game:get("log"))
  end)

  it("on_quit runs once", function()
    local game = play(0, "n = 0 carom.on_quit(function() n = n + 1 carom.quit() end) function draw() carom.quit() end")
    game:step()
    assert.equal(1, game:get("n"))
  end)
end)

describe("data", function()
  it("goes to JSON with sorted keys, and comes back exactly", function()
    local value = { b = { 1, 0.1 + 0.2, 'é"\n' }, a = true }
    assert.equal('{"a":true,"b":[1,0.30000000000000004,"é\\"\\n"]}', carom.to_json(value))
    assert.same(value, carom.from_json(carom.to_json(value)))
    assert.matches("line 2", select(2, carom.from_json("[1,\n?]")))
  end)

  it("is inspected through a cycle, and sorted stably", function()
    local loop = { z = 1, a = 2 }
    loop.self = loop
    assert.matches("a = 2.*self = .*z = 1", carom.inspect(loop))
    local list = table.sort_by({ { 1, y = 2 }, { 2, y = 1 }, { 3, y = 2 }, { 4, y = 1 } }, "y")
    assert.same({ 2, 4, 1, 3 }, { list[1][1], list[2][1], list[3][1], list[4][1] })
  end)

  it("in a list whose length is not a number is refused", function()
    refuses("a list with a length", rng.shuffle, setmetatable({}, { __len = function() return 0 / 0 end }))
  end)

  it("has utf8", function()
    local utf8 = require("utf8")
    assert.same({ 3, "é€", 0x20ac }, { utf8.len("aé€"), utf8.char(233, 8364), utf8.codepoint("€") })
    assert.equal(4, utf8.offset("aé€", 3))
    assert.same({ nil, 2 }, { utf8.len("a\255") })
  end)
end)

it("a game that uses all of these rewinds to the same picture, across a reload", function()
  local game, edit = play(
    20,
    [[carom.config { width = 64, height = 48 }
    local map = carom.tilemap { text = "....\n.#..\n....", legend = { ["#"] = { solid = true, color = "gray" } } }
    local rat, hero, zap = { x = 8, y = 8, r = 2 }, { x = 18, y = 0, w = 4, h = 4 }, audio.effect("laser", 2)
    carom.run(function() while true do carom.wait(rng.float(0, 0.1)) zap:play() end end)
    function update()
      key = input.last_pressed() or key
      collide.move(rat, map:flow(vec2(56, 40)):direction(rat).x, 0.3, map)
      collide.walk(hero, input.vector("a", "d", "w", "s").x, 1, map)
    end
    function draw()
      gfx.mask(collide.view(rat, 0, math.pi, 40, map), 2)
      gfx.glow(rat.x, rat.y, 40, "orange")
      gfx.mask()
      gfx.shape(hero)
      gfx.effect("bloom")
      gfx.text({ { tostring(key), "gold" }, rng.int(1, 99) }, 0, 30)
    end]]
  )
  edit('"bloom"', '"blur"')
  game:tap("d")
  game:step(10)
  local checksum, voices = game:checksum(), game:voices()
  game:step(25)
  assert.are_not.equal(checksum, game:checksum())
  game:rewind(25)
  assert.same({ checksum, voices }, { game:checksum(), game:voices() })
  assert.is_true(#voices > 0)
end)
