-- A vision cone that follows the mouse. Move with the arrows.
local HALF_ANGLE, RANGE = math.rad(35), 330
local eye = { x = 120, y = 180, r = 8 }
local walls = {
  { x = 220, y = 120, w = 30, h = 50 },
  { x = 310, y = 240, r = 24 },
  { x = 360, y = 60, w = 20, h = 90, angle = 0.5 },
}
local things =
  { { x = 300, y = 130 }, { x = 390, y = 200 }, { x = 400, y = 275 }, { x = 200, y = 300 }, { x = 560, y = 190 } }

function update(dt)
  local step = input.direction() * 150 * dt
  collide.move(eye, step.x, step.y, walls)
end

function draw()
  local facing = vec2.angle_to(eye, input.mouse())
  gfx.smooth(true)
  gfx.sector(eye.x, eye.y, RANGE, facing - HALF_ANGLE, facing + HALF_ANGLE, "#ffffff18")
  gfx.shape(collide.view(eye, facing, HALF_ANGLE, RANGE, walls), "#ffe06660")
  gfx.shape(walls, "#5a60a0")
  gfx.shape(eye, "white")
  for _, thing in ipairs(things) do
    local is_seen = vec2.in_cone(eye, facing, thing, HALF_ANGLE, RANGE) and collide.sees(eye, thing, walls)
    gfx.circle(thing.x, thing.y, 6, is_seen and "#ff5d73" or "gray")
  end
end
