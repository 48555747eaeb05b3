-- The four waves, and some easing curves. The mouse sets the period.
local function plot(label, left, top, height_at)
  gfx.text(label, left, top - 14, "gray")
  for x = 1, 280 do
    gfx.line(
      left + x - 1,
      top + 50 * (1 - height_at((x - 1) / 280)),
      left + x,
      top + 50 * (1 - height_at(x / 280)),
      "#4dc3ff"
    )
  end
end

function draw()
  local period = math.remap(math.clamp(input.mouse().x, 0, 640), 0, 640, 0.15, 1)
  for row, kind in ipairs { "sine", "triangle", "saw", "square" } do
    plot(kind, 20, row * 84 - 54, function(t) return math.wave(kind, t + carom.time() / 4, period) end)
  end
  for row, name in ipairs { "in_out_cubic", "out_back", "out_elastic", "out_bounce" } do
    plot(name, 340, row * 84 - 54, function(t) return math.ease(name, t) end)
  end
end
