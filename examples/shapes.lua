-- Every shape against every other. Drag one; the wheel turns it, and Space pushes it out of the rest.
local shapes = {
  { x = 90, y = 90, r = 40 },
  { x = 110, y = 100, w = 110, h = 60 },
  { x = 290, y = 70, w = 100, h = 40, angle = 0.5 },
  {
    x = 500,
    y = 120,
    angle = 0,
    vertices = { -60, -50, 60, -50, 60, 50, 25, 50, 25, -10, -25, -10, -25, 50, -60, 50 },
  },
  { x1 = 80, y1 = 280, x2 = 200, y2 = 230, r = 18 },
  { x1 = 270, y1 = 300, x2 = 370, y2 = 190 },
  { x = 500, y = 270 },
}
local held, last_mouse = shapes[1], vec2()

function update()
  local mouse = input.mouse()
  if input.pressed("mouse_left") then held = collide.closest(mouse, shapes).item end
  if input.down("mouse_left") and not input.pressed("mouse_left") then
    collide.move(held, mouse.x - last_mouse.x, mouse.y - last_mouse.y, {})
  end
  if held.angle then held.angle = held.angle + input.wheel() * 0.1 end
  if input.down("space") then collide.separate(held, shapes) end
  last_mouse = mouse
end

function draw()
  gfx.smooth(true)
  for _, shape in ipairs(shapes) do
    gfx.shape(shape, collide.overlaps(shape, shapes) and "#ff5d73b0" or "#4dc3ffb0")
  end
  local contact, nearest = collide.contact(held, shapes), collide.closest(held, shapes)
  local hit, length = contact or nearest, contact and -contact.depth or nearest.distance
  local tip = hit.point + hit.normal * length
  gfx.line(hit.point.x, hit.point.y, tip.x, tip.y, "yellow", 2)
  gfx.circle(hit.point.x, hit.point.y, 3, "yellow")
  gfx.text((contact and "depth %.1f" or "distance %.1f"):format(math.abs(length)), 8, 8)
end
