-- One canvas keeps what you paint with the mouse; another is a light, multiplied over the screen.
local painting, light = gfx.canvas(640, 360), gfx.canvas(640, 360)
local last = vec2(200, 120)

function draw()
  local mouse = input.mouse()
  if input.down("mouse_left") then
    gfx.target(painting)
    gfx.shape({ x1 = last.x, y1 = last.y, x2 = mouse.x, y2 = mouse.y, r = 8 }, gfx.hsv(carom.time() / 4, 0.7, 1))
  end
  last = mouse

  gfx.target(light)
  gfx.clear("#404058")
  gfx.blend("add")
  for radius = 40, 160, 30 do
    gfx.circle(mouse.x, mouse.y, radius, "#2a2618")
  end

  gfx.target()
  gfx.blend("normal")
  gfx.clear("#c8c8d8")
  gfx.sprite(painting, 0, 0)
  gfx.blend("multiply")
  gfx.sprite(light, 0, 0)
end
