-- A move toward the mouse, split into the part along a wall and the part into it, and what `collide.move` makes of it.
local wall = { x1 = 200, y1 = 330, x2 = 560, y2 = 90, r = 4 }
local body = { x = 150, y = 140, r = 16 }

local function arrow(from, v, color)
  local tip = from + v
  gfx.line(from.x, from.y, tip.x, tip.y, color, 2)
  gfx.polygon({ tip, tip - v:normalize():rotate(0.4) * 10, tip - v:normalize():rotate(-0.4) * 10 }, color)
end

function draw()
  local move, ghost = input.mouse() - body, { x = body.x, y = body.y, r = body.r }
  local hit = collide.move(ghost, move.x, move.y, wall)[1]
  gfx.smooth(true)
  gfx.shape(wall, "#5a60a0")
  gfx.shape(body, "#4dc3ff")
  gfx.shape(ghost, "#4dc3ff", 2)
  arrow(body, move, "gray")
  if hit then
    local into, along = (move * (1 - hit.t)):decompose(hit.normal)
    arrow(body + move * hit.t, into, "#ff5d73")
    arrow(body + move * hit.t, along, "#6bdf78")
  end
end
