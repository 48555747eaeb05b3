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

describe("shaping", function()
  -- Each glyph of this font is a bar, 2 pixels wide. Its height tells which it is: f 1, i 2, the ligature fi 9, alef 3,
  -- bet 4, beh 5 alone, 6 at the start and 7 at the end of a word, ka 8 and the vowel sign i 9.
  local ALEF, BET, BEH = "\u{5d0}", "\u{5d1}", "\u{628}"

  -- The heights of the white bars from left to right, with a slash between lines.
  local function bars(text, options)
    options = options or {}
    options.font = gfx.font("fixtures/bars.ttf", 10)
    gfx.clear "black"
    gfx.text(text, options.align and 12 or 0, 0, "white", options)
    local lines = {}
    for top = 0, select(2, gfx.text_size(text, { font = options.font, wrap = options.wrap })) - 1, 10 do
      local line = ""
      for x = 0, 10, 2 do
        local height = 0
        for y = top, top + 9 do
          height = height + (gfx.get_pixel(x, y) == 0xffffff and 1 or 0)
        end
        line = line .. height
      end
      lines[#lines + 1] = line
    end
    return table.concat(lines, "/")
  end

  it("leaves optional ligatures off", function() assert.equal("120000", bars "fi") end)
  it("joins Arabic letters", function() assert.equal("507600", bars(BEH .. BEH .. " " .. BEH)) end)
  it("puts an Indic vowel sign first", function() assert.equal("980000", bars "\u{915}\u{93f}") end)

  it("orders a line by the direction of its paragraph", function()
    assert.equal("120430", bars("fi " .. ALEF .. BET))
    assert.equal("120430", bars(ALEF .. BET .. " fi"))
    assert.equal("430000/301200", bars(ALEF .. BET .. " fi " .. ALEF, { wrap = 8 }))
  end)

  it("aligns, reveals and colours in the order of reading", function()
    assert.equal("000043", bars(ALEF .. BET, { align = "right" }))
    assert.equal("060000", bars(BEH .. BEH, { reveal = 1 }))
    assert.equal("700000", bars { { BEH, "red" }, BEH })
  end)
end)
