local play = require("support").play

describe("a save", function()
  it("changes the one field that was edited, and gives instances their class's new methods", function()
    local game, save = play(
      3,
      [[
      local Walker = {} Walker.__index = Walker
      function Walker:step() self.x = self.x + 1 end
      local paddle, walkers = { x = 0, w = 40 }, {}
      function init() walkers[1] = setmetatable({ x = 0 }, Walker) end
      function update() paddle.x = paddle.x + 1 walkers[1]:step() end]]
    )
    save("w = 40", "w = 60")
    save("self.x + 1", "self.x + 10")
    game:step()
    assert.same({ { x = 4, w = 60 }, 13 }, game:get("{ paddle, walkers[1].x }"))
  end)

  it("reaches a constant inside a hot loop, a coroutine and a closure made in play", function()
    local game, save = play(
      5,
      [[
      local STEP, total = 1, 0
      local function step() return STEP end
      function init()
        worker = coroutine.wrap(function() while true do last = step() coroutine.yield() end end)
        peek = function() return STEP end
      end
      function update() total = 0 for _ = 1, 10000 do total = total + step() end worker() end]]
    )
    save("1, 0", "2, 0")
    save("return STEP end", "return STEP * 10 end")
    game:step()
    assert.same({ 200000, 20, 2 }, game:get("{ total, last, peek() }"))
  end)

  it("that fails leaves the game as it was", function()
    local game = play(2, "n = 0 carom.config { width = 50 } function update() n = n + 1 end")
    for _, text in ipairs { "n = (", "n = 9 carom.config { width = 9 } carom.save('a', 1) error('no')", "n = 9", "" } do
      local is_taken, message = game:reload(text)
      assert.is_false(is_taken)
      assert.matches(":1: ", message)
    end
    game:step()
    assert.same({ 3, 50 }, game:get("{ n, gfx.width(), carom.load('a') }"))
  end)

  it("resumes after an error, from the end of the last whole frame", function()
    local game, save = play(2, "n = 0 function update() n = n + 1 if n == 3 then oops() end end")
    assert.has_error(function() game:step() end)
    assert.has_error(function() game:step() end)
    save("oops()", "")
    game:step()
    assert.equal(3, game:get("n"))
  end)

  it("repeats no sound, tween or random draw", function()
    local text = [[
      box, roll = { x = 0 }, rng.float()
      audio.tone():play() carom.tween(box, { x = 60 }, 1)
      function update() last = rng.float() end -- note]]
    local twin, game, save = play(70, text), play(69, text)
    game:set("box.x", 5)
    save("note", "changed")
    game:step()
    assert.same(
      { 5, twin:get("roll"), twin:get("last"), 1 },
      { game:get("box.x"), game:get("roll"), game:get("last"), #game:sounds() }
    )
  end)

  it("keeps a timer's countdown, and starts or stops the timers that were edited", function()
    local game, save = play(
      50,
      [[
      log = {}
      carom.every(1, function() log[#log + 1] = "old" end)
      carom.after(2, function() log[#log + 1] = "late" end)
      function update() end]]
    )
    save('"old"', '"new"')
    save("after(2", "after(0.5")
    game:step(75)
    assert.same({ "new", "late", "new" }, game:get("log"))
  end)

  it("takes a new binding", function()
    local game, save = play(1, "input.bind { go = 'a' } function update() going = input.down 'go' end")
    game:press("b")
    save("'a'", "'b'")
    game:step()
    assert.is_true(game:get("going"))
  end)

  -- A thousand such canvases would be past the memory limit.
  it("leaves memory flat after a thousand", function()
    local game, save = play(
      1,
      [[
      local speed, art, world, n = 0, gfx.canvas(600, 600), collide.world { { x = 0, y = 0 } }, 0
      carom.every(1, function() n = n + speed end)
      function update() n = n + world:count() gfx.sprite(art, 0, 0) end]]
    )
    local memory, saves = {}, os.getenv "CAROM_EMULATED" and 300 or 1000
    for speed = 1, saves do
      save("= " .. speed - 1 .. ",", "= " .. speed .. ",")
      game:step()
      memory[speed] = speed % 100 == 0 and game:eval("collectgarbage() collectgarbage() return collectgarbage('count')")
    end
    assert.near(memory[200], memory[saves], 150)
  end)
end)

describe("a module", function()
  local function play_modules()
    local game = sim.load("fixtures/modules")
    game:step(3)
    return game
  end
  local function edit(game, file, from, to)
    assert.same({ true }, { game:reload((carom.read_file("fixtures/modules/" .. file):gsub(from, to)), file) })
    game:step()
  end

  it("that returns a table keeps its state for all who required it", function()
    local game = play_modules()
    edit(game, "lib/counter.lua", "STEP = 1", "STEP = 10")
    assert.same({ 13, 13 }, game:get("{ counter.value(), report() }"))
  end)

  it("that returns a function, or nothing, is swapped too", function()
    local game = play_modules()
    edit(game, "report.lua", "value%(%)", "value() * 2")
    edit(game, "settings.lua", "easy", "hard")
    assert.same({ 10, "hard" }, game:get("{ report(), MODE }"))
  end)

  it("that was first required during play keeps its state as well", function()
    local game = play_modules()
    edit(game, "late.lua", "%+ 1", "+ 100")
    assert.equal(103, game:get("late_count"))
  end)
end)

describe("a native object", function()
  it("stays if it was made alike, and is replaced if not", function()
    local game, save = play(
      3,
      [[
      dice, art, sparks = rng.new(1), gfx.canvas(2, 2), gfx.particles { life = 9 }
      function update() dice:float() gfx.target(art) gfx.clear("red") sparks:emit(0, 0, 1) end]]
    )
    local state = game:get("dice:state()")
    save("0, 0, 1", "1, 1, 1")
    assert.same({ state, 0xff0000, 3 }, game:get("{ dice:state(), art:get_pixel(0, 0), sparks:count() }"))
    game:eval("held = { dice, art }")
    save("rng.new(1), gfx.canvas(2, 2)", "rng.new(2), gfx.canvas(3, 3)")
    assert.same({ rng.new(2):state(), 3 }, game:get("{ held[1]:state(), held[2].w }"))
  end)

  it("gives the cells of a sheet its new pixels", function()
    local game, save = play(
      1,
      [[
      local sheet = gfx.image { text = "ab", palette = { a = "red", b = "blue" } }
      function init() cell = sheet:grid(1, 1)[2] end
      function update() end]]
    )
    save('"blue"', '"lime"')
    assert.equal(0x00ff00, game:get("cell:get_pixel(0, 0)"))
  end)

  it("takes a changed file, wherever it was loaded", function()
    local game = sim.source "function init() art = gfx.image 'fixtures/images/flag.bmp' end function update() end"
    local function bytes(path) return io.open(path, "rb"):read("*a") end
    assert.is_false((game:reload("broken", "fixtures/images/flag.bmp")))
    assert.is_true(game:reload(bytes("../scripts/platformer/tiles.png"), "fixtures/images/flag.bmp"))
    assert.equal(128, game:get("art.w"))
  end)

  it("outlives the copies of it that earlier saves left as garbage", function()
    local file = "fixtures/maps/csv.tmx"
    local game = sim.source(([[
      local map = carom.tilemap %q
      function update() gfx.canvas(1, 1) tile = collide.first(vec2(1, 1), map).tile end]]):format(file))
    for number = 1, 60 do
      assert.same({ true }, { game:reload(carom.read_file(file):gsub("dusk", number), file) })
      if number % 3 == 0 then game:eval("collectgarbage()") end
      game:step(2)
    end
    assert.equal(1, game:get("tile"))
  end)

  it("that is a world gains and loses only what the edit added and removed", function()
    local game, save = play(
      2,
      [[
      local a, b = { x = 0, y = 0, r = 1, name = "a" }, { x = 50, y = 0, r = 1, name = "b" }
      world = collide.world { a, b }
      function init() world:add { x = 9, y = 9, name = "spawned" } end
      function update() collide.move(a, 1, 0, world) end
      function names()
        local all = ""
        for _, it in ipairs(world:items()) do all = all .. it.name .. it.x .. " " end
        return all
      end]]
    )
    save("{ a, b }", '{ a, { x = 70, y = 0, r = 2, name = "c" }, { x = 80, y = 0, name = "d" } }')
    assert.equal("a2 spawned9 c70 d80 ", game:get("names()"))
    save("x = 70", "x = 60")
    assert.equal("c", game:get("collide.first({ x = 60, y = 0 }, world).name"))
  end)

  it("that is a map keeps the game's changes until its text changes", function()
    local game, save = play(
      1,
      [[
      map = carom.tilemap { text = "##^", legend = { ["#"] = { solid = true }, ["^"] = { spike = true } } }
      function init() spikes = map:tiles("spike") map:set(1, 1, nil) end
      function update() end -- note]]
    )
    save("note", "changed")
    assert.is_nil(game:get("map:get(1, 1)"))
    save("##^", "^###")
    assert.same({ 4, 1 }, game:get("{ map.columns, collide.first({ x = 8, y = 8 }, spikes).column }"))
  end)
end)
