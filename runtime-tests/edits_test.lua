-- What follows an edit, beyond plain variables; and that a reload is whole or nothing.
local play = require("support").play

local function bytes_of(path) return assert(io.open(path, "rb")):read "*a" end

it("a game that holds functions written in C can be reloaded", function()
  local game, save = play(
    5,
    [[
    local new, clear, words = require "table.new", require "table.clear", ("a b"):gmatch "%a"
    n = 0
    function update() clear(new(1, 0)) n = n + 1 end]]
  )
  save("n + 1", "n + 10")
  game:step()
  assert.equal(15, game:get "n")
end)

describe("a key", function()
  it("that is a table keeps its state when a function in it is edited", function()
    local game, save = play(
      20,
      [[
      local jobs = {}
      local function add(fn) jobs[{ age = 0, fn = fn }] = true end
      add(function() return "first", 1 end)
      add(function() return "second", 2 end)
      function update() for job in pairs(jobs) do job.age = job.age + select(2, job.fn()) end end
      function ages() local all = {} for job in pairs(jobs) do all[job.fn()] = job.age end return all end]]
    )
    save('"first", 1 end)\n      add(function() return "second"', '"z", 1 end)\n add(function() return "a"')
    assert.same({ z = 20, a = 40 }, game:get "ages()")
  end)

  it("that is a function keeps its value", function()
    local game, save = play(
      3,
      [[
      calls = { [function() return "old" end] = 0 }
      function update() for fn, count in pairs(calls) do calls[fn] = count + 1 end end]]
    )
    save("old", "new")
    assert.same({ "new", 3 }, game:get "{ next(calls)(), select(2, next(calls)) }")
  end)
end)

describe("a legend", function()
  it("has its functions reloaded, also in tiles and objects that the game holds", function()
    local game, save = play(
      1,
      [[
      map = carom.tilemap { text = "##@", legend = {
        ["#"] = { solid = true, damage = function() return 1 end },
        ["@"] = { object = "hero", name_of = function() return "old" end } } }
      function init() tile, hero = collide.first(vec2(8, 8), map), map:objects()[1] map:set(2, 1, nil) end
      function update() end]]
    )
    save("return 1", "return 2")
    save("old", "new")
    assert.same({ 2, "new", "new" }, game:get "{ tile.damage(), hero.name_of(), map:objects()[1].name_of() }")
    assert.is_nil(game:get "map:get(2, 1)")
  end)

  it("is followed by a map that init made, which keeps the game's changes", function()
    local game, save = play(
      1,
      [[
      local legend = { ["#"] = { color = "red" } }
      function init() map = carom.tilemap { size = 8, legend = legend, text = "##=" } map:set(2, 1, nil) end
      function draw() map:draw() end]]
    )
    save('"red" }', '"lime", solid = true }, ["="] = { color = "blue" }')
    game:step()
    assert.same({ 0x00ff00, 0, 0x0000ff }, { game:pixel(2, 2), game:pixel(10, 2), game:pixel(18, 2) })
    assert.equal("#", game:get "collide.first(vec2(2, 2), map).tile")
  end)
end)

describe("a timer's function that failed", function()
  for name, start in pairs {
    after = "carom.after(0.1, %s)",
    every = "carom.every(0.4, %s)",
    tween = "carom.tween({}, {}, 0.1, nil, %s)",
  } do
    it("is called again after each fix, from " .. name, function()
      local source = "n = 0 function enter() typo() end function init() " .. start .. " end function update() end"
      local game, save = play(0, source:format "function() enter() n = n + 1 end")
      for _, edit in ipairs { { "typo()", "tpyo()" }, { "tpyo()", "ytpo()" }, { "ytpo()", "" } } do
        assert.has_error(function() game:step(30) end)
        save(edit[1], edit[2])
      end
      game:step(10)
      assert.equal(1, game:get "n")
    end)
  end
end)

describe("music", function()
  local OGG, WAV = "fixtures/sounds/beep.ogg", "fixtures/sounds/beep.wav"

  it("takes a changed file in the same voice, and refuses a broken one", function()
    local game = play(1, ("function init() voice = audio.music %q end function update() end"):format(OGG))
    assert.matches("cannot load", select(2, game:reload("not a sound", OGG)))
    assert.is_true(game:reload(bytes_of(WAV), OGG))
    assert.same({ true, 1 }, { game:get "voice:playing()", #game:sounds() })
  end)

  it("that the top level starts follows an edit, and so does its voice", function()
    local game, save = play(1, ("voice = audio.music %q function update() end"):format(OGG))
    save(OGG, WAV)
    assert.same({ true, WAV }, { game:get "voice:playing()", game:sounds()[2].name })
  end)

  it("that the game has moved on from stays off when its file changes", function()
    local game = play(1, ("audio.music %q function update() audio.music() end"):format(OGG))
    assert.is_true(game:reload(bytes_of "fixtures/sounds/beep.flac", OGG))
    assert.equal(1, #game:sounds())
  end)
end)

describe("a reload that fails", function()
  it("undoes what it did to the metatable of strings", function()
    local game = play(1, "function update() end")
    assert.is_false((game:reload "getmetatable('').__mod = string.format error 'no'"))
    assert.is_nil(game:get "getmetatable('').__mod")
  end)

  it("undoes what a late module did to the game's tables", function()
    local game = sim.load "fixtures/modules"
    game:eval "shelf = { inner = { 1 } }"
    game:step(3)
    assert.is_false((game:reload("shelf.new, shelf.inner[1] = 1, nil error 'no'", "late.lua")))
    assert.same({ inner = { 1 } }, game:get "shelf")
  end)
end)

describe("an error", function()
  local function message_of(text)
    local game = sim.source(text)
    return (select(2, pcall(game.step, game)))
  end

  it("suggests a name only from the table that was indexed", function()
    assert.does_not.match("did you mean", message_of "function update() local e = {} print(e.def.speed) end")
    assert.does_not.match("did you mean", message_of "function update() local e = {} e:normalise() end")
    for code, name in pairs {
      ["local e = { body = { speed = 1 } } return e.body.sped + 1"] = "speed",
      ["local e = setmetatable({}, { __index = { attack = print } }) e:atack()"] = "attack",
      ["local v = vec2(1, 1) v:normalise()"] = "normalize",
      ["local s = 'a' s:uper()"] = "upper",
      ["enemies = {} return enemis[1]"] = "enemies",
    } do
      assert.matches(('did you mean "%s"'):format(name), message_of("function update() " .. code .. " end"))
    end
  end)

  it("says so if init has changed since it ran", function()
    local game, save = play(1, "function init() end function update() end")
    save("init() end function update()", "init() hero = {} end function update() hero.x = 1")
    assert.error_matches(function() game:step() end, "init has changed since it ran, and F5 restarts")
  end)
end)
