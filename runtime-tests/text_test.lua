-- Widths and ink are those of Pillow (FreeType and HarfBuzz) on the same files.

it("Han characters after a Latin word fill the rest of its line", function()
  -- UAX #14 allows a break between any two ideographs: "A 山川" and "草木日月".
  local wrap, line = gfx.text_size "草木日月"
  assert.equal(2 * line, select(2, gfx.text_size("A 山川草木日月", { wrap = wrap })))
end)

it("a font that has only bitmaps is refused", function()
  assert.error_matches(function() gfx.font("fixtures/bitmap.ttf", 8) end, "bitmap.ttf.*bitmap")
end)

it("kerning in a GPOS table is applied", function()
  -- Two advances of 1 em, and -0.3 em between A and V.
  assert.equal(17, (gfx.text_size("AV", { font = gfx.font("fixtures/gpos.ttf", 10) })))
end)

it("a variation selector and a zero-width space take no room", function()
  local options = { font = gfx.font("fixtures/gpos.ttf", 10) }
  assert.equal(10, (gfx.text_size("A\u{FE0F}", options)))
  assert.equal(20, (gfx.text_size("A\u{200B}A", options)))
end)

it("a text's scale gives the same pixels as the transform's, at any place", function()
  local random, fonts = rng.new(1), { false, gfx.font("fixtures/square.ttf", 7) }
  local function picture(draw)
    local canvas = gfx.canvas(60, 30)
    gfx.target(canvas)
    draw()
    gfx.target()
    local pixels = {}
    for at = 0, 60 * 30 - 1 do
      pixels[at + 1] = canvas:get_pixel(at % 60, math.floor(at / 60))
    end
    return table.concat(pixels, " ")
  end
  local blank = picture(function() end)
  for _ = 1, 100 do
    local x, y, scale = random:int(-16, 80) / 8, random:int(-16, 40) / 8, random:int(3, 10) / 2
    local font, color = random:pick(fonts) or nil, random:pick { "white", "#ff800080" }
    local scaled = picture(function() gfx.text("AgA", x, y, color, { font = font, scale = scale }) end)
    local transformed = picture(function()
      gfx.push()
      gfx.translate(x, y)
      gfx.scale(scale)
      gfx.text("AgA", 0, 0, color, { font = font })
      gfx.pop()
    end)
    assert.is_true(scaled == transformed and scaled ~= blank, ("scale %g at %g, %g"):format(scale, x, y))
  end
end)
