-- Triangles, split screens, fallback fonts, tunes and folders.
local support = require "support"
local refuses = support.refuses

describe("triangles", function()
  it("that share edges cover each pixel once", function()
    local random = rng.new(1)
    for _ = 1, 20 do
      local middle = { x = random:float(1, 31), y = random:float(1, 31), color = "#ffffff80" }
      local rim, vertices = { { 0, 0 }, { 16.5, 0 }, { 32, 0 }, { 32, 32 }, { 0, 32 }, { 0, 0 } }, {}
      for i = 1, 5 do
        table.insert(vertices, middle)
        table.insert(vertices, { x = rim[i][1], y = rim[i][2], color = middle.color })
        table.insert(vertices, { x = rim[i + 1][1], y = rim[i + 1][2], color = middle.color })
      end
      gfx.clear()
      gfx.triangles(vertices)
      for i = 0, 32 * 32 - 1 do
        assert.equal(0x808080, gfx.get_pixel(i % 32, math.floor(i / 32)))
      end
    end
  end)

  it("mix their corners' colours, repeat their image, and follow perspective", function()
    local far = { x = 0.5, y = 1e9, color = "red" }
    gfx.triangles { { x = 0.5, y = 0, color = "red" }, { x = 100.5, y = 0, color = "blue" }, far }
    assert.equal(0xcc0033, gfx.get_pixel(20, 0))
    local stripes = gfx.image { text = "rb", palette = { r = "red", b = "blue" } }
    gfx.triangles({ { x = 0, y = 0, u = -2 }, { x = 80, y = 0, u = 2 }, { x = 0, y = 1e9, u = -2 } }, stripes)
    assert.same({ 0xff0000, 0x0000ff, 0xff0000 }, { gfx.get_pixel(19, 0), gfx.get_pixel(20, 0), gfx.get_pixel(40, 0) })
    -- The middle of the image is three quarters of the way to a corner that is three times as far.
    gfx.triangles({ { x = 0, y = 0 }, { x = 80, y = 0, u = 2, z = 3 }, { x = 0, y = 1e9 } }, stripes)
    assert.same({ 0xff0000, 0x0000ff }, { gfx.get_pixel(59, 0), gfx.get_pixel(60, 0) })
  end)

  it("are checked", function()
    refuses("a multiple of 3, not 1", gfx.triangles, { { x = 0, y = 0 } })
    refuses("each vertex's z must be a finite number above 0", gfx.triangles, { { x = 0, y = 0, z = 0 }, {}, {} })
  end)
end)

it("a camera centres in its view and clips to it, until the next camera", function()
  gfx.clear()
  gfx.camera(500, 500, { view = { x = 100, y = 0, w = 40, h = 20 }, bounds = { x = 0, y = 0, w = 510, h = 900 } })
  assert.equal(vec2(130, 10), gfx.to_screen(vec2(500, 500)))
  gfx.clear "red"
  gfx.camera()
  gfx.pixel(0, 0, "blue")
  assert.same({ 0, 0xff0000 }, { gfx.get_pixel(99, 0), gfx.get_pixel(139, 19) })
  assert.same({ 0, 0x0000ff }, { gfx.get_pixel(139, 20), gfx.get_pixel(0, 0) })
end)

it("a font takes the characters that it lacks from its fallbacks", function()
  local function grid(chars, w, color)
    local image = gfx.image { text = (("#"):rep(w * 2) .. "\n"):rep(5), palette = { ["#"] = color } }
    return gfx.font { image = image, w = w, h = 5, chars = chars }
  end
  local font = gfx.font("fixtures/square.ttf", 10, { fallback = { grid("é字", 3, "red"), grid("字Ж", 7, "blue") } })
  local own_width, own_height = gfx.text_size("A", { font = gfx.font("fixtures/square.ttf", 10) })
  assert.same({ own_width + 3 + 7, own_height }, { gfx.text_size("A字Ж", { font = font }) })
  gfx.clear()
  gfx.text("字Ж", 0, 0, "white", { font = font })
  assert.same({ 0xff0000, 0x0000ff }, { gfx.get_pixel(2, 6), gfx.get_pixel(3, 6) })
  refuses('option "fallback" must be a font', gfx.font, "fixtures/square.ttf", 10, { fallback = 1 })
end)

describe("a tune", function()
  it("is as long as its longest track, to the sample", function()
    local tune = audio.tune { bpm = 90, tracks = { { notes = "C4 eb4 - | . f#2", step = 0.25 }, { notes = "c2" } } }
    assert.equal(40000 / 48000, tune.length)
  end)

  it("names a word that is no note", function()
    refuses('word 2 of track 1 must be a note such as "c#4"', audio.tune, { tracks = { { notes = "c4 h4" } } })
    refuses("longer than 600 seconds", audio.tune, { tracks = { { notes = "c4", step = 1e9 } } })
  end)

  it("plays as music, pauses, and takes an edit", function()
    local game, edit = support.play(30, [[
      local song = audio.tune { bpm = 60, tracks = { { notes = "c4" } } }
      function init() voice = audio.music(song, { loop = false }) end
      function update() end]])
    game:eval "voice:pause()"
    game:step(60)
    assert.is_false(game:eval "return voice:playing()")
    game:eval "voice:pause(false)"
    edit('"c4"', '"c4 d4"')
    game:step(85)
    assert.is_true(game:eval "return voice:playing()")
    game:step(10)
    assert.is_false(game:eval "return voice:playing()")
  end)
end)

it("a folder's names are sorted, and have its folders", function()
  assert.same({ "late.lua", "lib", "main.lua", "report.lua", "settings.lua" }, carom.files "fixtures/modules/")
  refuses('cannot read "levels": no such folder', carom.files, "levels")
end)
