local support = require "support"
local refuses, assert_at = support.refuses, support.assert_at

local LETTERS = { [0] = ".", [0xffffff] = "#", [0xff0000] = "r", [0x00ff00] = "g", [0x0000ff] = "b" }

-- The screen's top-left corner, as letters.
local function picture(w, h)
  local rows = {}
  for y = 1, h do
    rows[y] = ""
    for x = 1, w do
      rows[y] = rows[y] .. (LETTERS[gfx.get_pixel(x - 1, y - 1)] or "?")
    end
  end
  return table.concat(rows, " ")
end

local art = gfx.image { text = "\r\n    rg\r\n    b.\r\n  ", palette = { r = "red", g = "lime", b = "#00f" } }

before_each(function()
  gfx.target()
  gfx.camera()
  gfx.clip()
  gfx.blend("normal")
  gfx.clear()
end)

describe("a colour", function()
  it("has many spellings", function()
    assert.same({ 255, 136, 0, 0.2 }, { gfx.split("#ff880033") })
    assert.same(
      { 0xffa500, 0x00ff00, 0x808080 },
      { gfx.alpha("Orange", 1), gfx.hsv(1 / 3, 1, 1), gfx.mix("black", "white", 0.5) }
    )
    refuses("write it as a string", gfx.clear, 0xff0000ff)
    refuses('did you mean "orange"', gfx.rect, 0, 0, 1, 1, "ornage")
  end)
end)

describe("shapes", function()
  it("cover the pixels whose centres they hold, with outlines inside", function()
    gfx.rect(0.5, 0.6, 4, 3, "white", 1)
    gfx.line(5.5, 0.5, 5.5, 0.5, "red")
    assert.equal(".....r ####.. #..#.. ####..", picture(6, 4))
  end)

  it("go clockwise in a sector", function()
    gfx.sector(2, 2, 9, 0, math.pi / 2)
    assert.equal(".... .... ..## ..##", picture(4, 4))
  end)

  it("blend a translucent outline once", function()
    gfx.polygon({ 10, 10, 90, 15, 40, 30, 80, 80, 12, 60 }, "#ffffff80", 6)
    local seen = {}
    for place = 0, 9999 do
      seen[gfx.get_pixel(place % 100, place / 100)] = true
    end
    assert.same({ [0] = true, [0x808080] = true }, seen)
  end)

  it("may be smooth and reach from far beyond any precision", function()
    gfx.smooth(true)
    finally(function() gfx.smooth(false) end)
    gfx.line(1e99, 1e99, -1e99, -1e99, "white", 1e99)
    assert.equal("## ##", picture(2, 2))
    for _, far in ipairs { 1e17, 2 ^ 70, 1e99 } do
      gfx.line(-far, -far, far, far, "white", 4)
    end
  end)

  it("may be of any finite size", function()
    gfx.circle(0, 1e9 + 2, 1e9)
    assert.equal(".. .. ## ##", picture(2, 4))
    gfx.sprite(art, -1e6 + 1, -1e6 + 1, { scale = 1e6 })
    assert.equal("rg b. b# b#", picture(2, 4))
    refuses("gfx.circle: argument 2 (y) must be a finite number, not nan", gfx.circle, 0, 0 / 0, 1)
  end)
end)

describe("a sprite", function()
  it("is flipped, turned, scaled and tinted", function()
    gfx.sprite(art, 0, 0, { flip_x = true })
    gfx.sprite(art, 2, 0, { angle = math.pi / 2 })
    gfx.sprite(art, 6, 1, { origin = "center", scale_x = 2 })
    gfx.sprite(art, 8, 0, { tint = "yellow" })
    assert.equal("grbrrrggrg .b.gbb....", picture(10, 2))
    refuses('did you mean "angle"', gfx.sprite, art, 0, 0, { angel = 1 })
  end)

  it("comes from a sheet, row by row", function()
    local cells = art:grid(1, 1)
    assert.same({ 4, 0x0000ff, 1 }, { #cells, cells[3]:get_pixel(0, 0), art:sub(1, 0, 1, 2).w })
    refuses("outside the image", art.sub, art, 1, 1, 2, 2)
  end)

  it("loads from each kind of file", function()
    for _, name in ipairs { "interlaced.png", "flag.bmp", "flag.gif", "flag.jpg" } do
      local r, _, b = gfx.split(gfx.image("fixtures\\images\\" .. name):get_pixel(2, 3))
      assert.is_true(r > 240 and b < 16, name)
    end
    refuses('did you mean "fixtures/images/flag.gif"', gfx.image, "Fixtures/images/FLAG.gif")
    refuses('cannot load "support.lua"', gfx.image, "support.lua")
  end)
end)

describe("a canvas", function()
  it("starts clear, keeps alpha, and is read as it was when drawn onto itself", function()
    local canvas = gfx.canvas(3, 2)
    gfx.target(canvas)
    gfx.sprite(art, 0, 0)
    gfx.sprite(canvas, 1, 0)
    gfx.pixel(2, 1, "#ffffff33")
    assert.same({ 255, 255, 255, 0.2 }, { gfx.split(canvas:get_pixel(2, 1)) })
    gfx.target()
    gfx.sprite(canvas, 0, 0)
    assert.equal("rrg bb?", picture(3, 2))
  end)
end)

describe("the drawing state", function()
  it("transforms, clips and blends", function()
    gfx.clip(0, 0, 4, 2)
    gfx.push()
    gfx.translate(2, 0)
    gfx.scale(2)
    gfx.rect(0, 0, 9, 9, "red")
    gfx.pop()
    gfx.blend("add")
    gfx.rect(1, 0, 2, 1, "cyan")
    assert.equal(".?#r. ..rr. .....", picture(5, 3))
    refuses("no gfx.push to undo", gfx.pop)
  end)

  it("has a camera that keeps within bounds, and converts without its shake", function()
    gfx.camera(0, 500, { zoom = 2, shake = 50, bounds = { x = 0, y = 0, w = 1000, h = 1000 } })
    gfx.camera()
    assert_at(0, 410, gfx.to_world(vec2(0, 0)))
    assert_at(320, 180, gfx.to_screen(vec2(160, 500)))
  end)

  it("starts afresh in each frame", function()
    local game = sim.source [[
      function draw()
        if carom.frame() == 1 then return gfx.rect(0, 0, 1, 1, "red") end
        gfx.clear("blue") gfx.translate(5, 5) gfx.clip(9, 9, 1, 1) gfx.blend("multiply") gfx.target(gfx.canvas(1, 1))
      end]]
    game:step(2)
    assert.same({ 0xff0000, 0 }, { game:pixel(0, 0), game:pixel(1, 1) })
  end)
end)

describe("text", function()
  it("is measured by characters, and wraps at spaces or within a long word", function()
    assert.same({ 24, 18 }, { gfx.text_size("café\nø") })
    assert.same({ 60, 54 }, { gfx.text_size("aa bb ccccccc", { scale = 2, wrap = 60 }) })
  end)

  it("draws a box for what the font lacks, and for bytes that are not UTF-8", function()
    gfx.text("雪", 0, 0)
    local box = picture(6, 9)
    gfx.clear()
    gfx.text("\255", 0, 0)
    assert.equal(box, picture(6, 9))
    assert.matches("####", box)
  end)

  it("comes in a TrueType font", function()
    -- Its only glyph is a square that fills the em.
    local options = { font = gfx.font("fixtures/square.ttf", 4), align = "right" }
    gfx.text("A", 5, 0, "white", options)
    assert.equal(".####. .####. .####. .####. ......", picture(6, 5))
    assert.same({ 8, 4 }, { gfx.text_size("AA", options) })
  end)
end)

describe("particles", function()
  it("fly, fade and die on game time, and stand still when frozen", function()
    local game = sim.source [[
      sparks = gfx.particles { life = 1, speed = 60, angle = 0, size = 2, colors = { "red", "blue" } }
      sparks:emit(10, 10, 5)
      sparks:emit(10, 50, 1, { life = 3, speed = 0, gravity = 80, colors = "lime" })
      function draw() sparks:draw() end]]
    game:step(30)
    assert.near(128, gfx.split(game:pixel(40, 10)), 2)
    assert.equal(0x00ff00, game:pixel(10, 60))
    game:eval("carom.freeze(true)")
    game:step(99)
    assert.equal(6, game:get("sparks:count()"))
    game:eval("carom.freeze(false)")
    game:step(30)
    assert.equal(1, game:get("sparks:count()"))
  end)

  it("of size 1 are pixels, which keep to the clip and the mask, also when larger ones join them", function()
    local sparks = gfx.particles { life = 1, speed = 0, size = 1, colors = "white" }
    for x = -2, 7 do sparks:emit(x + 0.5, 0.5, 1) end
    gfx.clip(1, 0, 4, 3)
    sparks:draw()
    assert.equal(".####. ......", picture(6, 2))
    gfx.clear()
    gfx.mask { x = 2, y = 0, w = 2, h = 3 }
    sparks:draw()
    gfx.mask()
    assert.equal("..##.. ......", picture(6, 2))
    sparks:emit(2, 2, 1, { size = 2 })
    sparks:draw()
    assert.equal(".####. .##... .##...", picture(6, 3))
  end)
end)

it("the built-in font has a glyph of its own for the punctuation of prose", function()
  local seen = {}
  for _, character in ipairs { "\u{F8FF}", "–", "—", "…", "•", "♥", "←", "→", "↑", "↓", "‘", "’", "“", "”", "„" } do
    local game = sim.source("function draw() gfx.text('" .. character .. "', 2, 2) end")
    game:step()
    assert.is_nil(seen[game:checksum()], character)
    seen[game:checksum()] = character
  end
end)
