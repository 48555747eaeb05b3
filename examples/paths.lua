-- The cheapest path to the mouse, and a flow that leads there from every cell. Mud costs five times as much.
local legend = { ["#"] = { solid = true, color = "#5a60a0" }, ["~"] = { cost = 5, color = "#5c3a28" } }
local map = carom.tilemap { columns = 32, rows = 18, size = 20, legend = legend }
for _ = 1, 170 do
  map:set(rng.int(3, 28), rng.int(1, 18), rng.pick { "#", "#", "~" })
end
local start = vec2(30, 330)

function draw()
  map:draw()
  local flow = map:flow(input.mouse())
  for y = 10, 360, 20 do
    for x = 10, 640, 20 do
      local tip = vec2(x, y) + flow:direction { x = x, y = y } * 7
      gfx.line(x, y, tip.x, tip.y, "#ffffff50")
    end
  end
  local from = start
  for _, to in ipairs(map:path(start, input.mouse()) or {}) do
    gfx.line(from.x, from.y, to.x, to.y, "gold", 3)
    from = to
  end
end
