-- A level from LDtk. The arrows walk, and the ground is the IntGrid value named "rock".
carom.config { width = 320, height = 180 }
local level = carom.tilemap("levels/cave.ldtk", { solid = { "rock" } })
local hero = level:objects("Hero")[1]
local gems = level:objects "Gem"

function update(dt)
  local step = input.direction() * 60 * dt
  collide.move(hero, step.x, step.y, level)
  for _, gem in ipairs(gems) do
    gem.is_taken = gem.is_taken or collide.overlaps(hero, gem)
  end
end

function draw()
  gfx.clear(level.background)
  gfx.camera(level.w / 2, level.h / 2, { zoom = 3 })
  level:draw()
  for _, gem in ipairs(gems) do
    if not gem.is_taken then gfx.shape(gem, gem.color) end
  end
  gfx.shape(hero, "white")
end
