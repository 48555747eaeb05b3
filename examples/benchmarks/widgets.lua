-- carom test examples/benchmarks/widgets.lua
-- The time of a frame with fifty widgets, as a ratio to one with as many rects and texts that are drawn by hand.
local FRAMES = 1000

local WIDGETS = [[
  local ui = carom.ui
  function draw()
    ui.panel({ title = "Fifty widgets" }, function()
      for row = 1, 10 do
        ui.row(function()
          ui.label("Row " .. row)
          ui.button("Go", { id = "go " .. row })
          ui.toggle("On", row % 2 == 0, { id = "on " .. row })
          ui.slider("", row / 10, { id = "slider " .. row })
          ui.field("", "text", { id = "field " .. row })
        end)
      end
    end)
  end
  ui.theme { scale = SCALE }
]]
local BY_HAND = [[
  function draw()
    gfx.rect(0, 0, 330 * SCALE, 200 * SCALE, "navy")
    for index = 0, 49 do
      local x, y = index % 5 * 66 * SCALE, math.floor(index / 5) * 18 * SCALE
      gfx.rect(x, y, 62 * SCALE, 14 * SCALE, "gray")
      gfx.text("text", x, y, "white", { scale = SCALE })
    end
  end
]]

local function milliseconds(source, width, height, scale)
  local config = string.format("carom.config { width = %d, height = %d } SCALE = %d ", width, height, scale)
  local game = sim.source(config .. source)
  game:step(100)
  local start = carom.clock()
  game:step(FRAMES)
  return (carom.clock() - start) * 1000 / FRAMES
end

for _, size in ipairs { { 640, 360, 1 }, { 1280, 720, 3 } } do
  it(string.format("at %d × %d", size[1], size[2]), function()
    local widgets = milliseconds(WIDGETS, unpack(size))
    local by_hand = milliseconds(BY_HAND, unpack(size))
    print(string.format("widgets %.3f ms, by hand %.3f ms, ratio %.1f", widgets, by_hand, widgets / by_hand))
  end)
end
