-- A glow through a mask of what the mouse can see, so that the walls cast shadows.
local walls = { { x = 200, y = 100, w = 30, h = 60 }, { x = 380, y = 220, r = 24 }, { x = 360, y = 90, r = 12 } }

function draw()
  local lamp = input.mouse()
  gfx.gradient(0, 0, 640, 360, "#0c0a1c", "#242040")
  gfx.shape(walls, "#5a60a0")
  gfx.mask(collide.view(lamp, 0, math.pi, 320, walls), 3)
  gfx.blend("add")
  gfx.glow(lamp.x, lamp.y, 320, "#ffb060")
end
