-- A ray toward the mouse, mirrored at each hit.
local source = { x = 60, y = 200, r = 6 }
local mirrors = {
  { x = 330, y = 250, r = 60 },
  { x = 160, y = 40, w = 160, h = 30, angle = 0.1 },
  { x1 = 520, y1 = 50, x2 = 600, y2 = 280, r = 10 },
  { vertices = { 380, 30, 470, 30, 440, 90 } },
}

function draw()
  gfx.smooth(true)
  gfx.shape(mirrors, "#3d4270")
  local from, direction = vec2(source), vec2.direction(source, input.mouse())
  for _ = 1, 8 do
    local hit = collide.raycast(from, direction, mirrors)
    local to = hit and hit.point or from + direction * 800
    gfx.line(from.x, from.y, to.x, to.y, "#ffe066", 1.5)
    if not hit then break end
    gfx.line(to.x, to.y, to.x + hit.normal.x * 16, to.y + hit.normal.y * 16, "#ff5d73", 2)
    -- A ray that starts on a surface hits it at once, so the next starts just off it.
    from, direction = to + hit.normal * 0.01, direction:reflect(hit.normal)
  end
  gfx.shape(source, "white")
end
