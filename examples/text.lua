-- Alignment, scale and wrapping. The mouse sets the width. `gfx.font("any.ttf", 24)` gives a `font` for the options.
local STORY =
  "The café by the canal closed at midnight, so the crème brûlée waited on the steps for the first tram."

function draw()
  gfx.line(320, 10, 320, 110, "#3d4270")
  for row, align in ipairs { "left", "center", "right" } do
    gfx.text(align, 320, row * 30 - 15, "white", { align = align, scale = 3 })
  end
  local options = { scale = 2, wrap = math.clamp(input.mouse().x - 40, 60, 560) }
  local _, height = gfx.text_size(STORY, options)
  gfx.rect(36, 136, options.wrap + 8, height + 8, "#23305c")
  gfx.text(STORY, 40, 140, "#ffe066", options)
end
