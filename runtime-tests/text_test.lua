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
