-- A body that stands on slopes, climbs low steps, and slides off what is too steep. Arrows and Space.
local hero = { x = 60, y = 260, w = 16, h = 28, vx = 0, vy = 0 }
local level = {
  { x = 0, y = 300, w = 640, h = 60 },
  { vertices = { 100, 300, 200, 240, 260, 240, 340, 300 } },
  { x = 380, y = 292, w = 110, h = 8 },
  { x = 410, y = 284, w = 50, h = 8 },
  { vertices = { 540, 300, 640, 130, 640, 300 } },
}

function update(dt)
  hero.vx, hero.vy = input.direction().x * 180, hero.vy + 1200 * dt
  local hits = collide.walk(hero, hero.vx * dt, hero.vy * dt, level, { step = 8 })
  collide.keep_inside(hero, gfx.screen())
  if hits.ground and input.pressed("space") then hero.vy = -450 end
end

function draw()
  gfx.shape(level, "#5a60a0")
  gfx.shape(hero, "orange")
end
