-- Draws the floor, and then multiplies it by a picture of the light on it.
local art = require("art")
local play = require("play")

local DARKNESS, FIRELIGHT, LANTERN = "#2c2a58", "#ff8030e0", "#ffd9a0b0"
local light = gfx.canvas(320, 180)

local function aim_camera()
  local shake = math.max(play.hero.hurt - 0.7, 0) * 10
  gfx.camera(math.round(play.camera.x), math.round(play.camera.y), { bounds = play.level.map, shake = shake })
end

local function creature(image, body, options)
  gfx.ellipse(body.x, body.y + 4, 5, 2, "#00000060")
  gfx.sprite(image, math.round(body.x) - image.w / 2, math.round(body.y) + 4 - image.h, options)
end

local function draw_things(hero, level, time)
  level.map:draw()
  gfx.rect(level.stairs.x - 6, level.stairs.y - 6, 12, 12, "#0c0a14")
  for step = 0, 3 do
    local ink = level.key and "#8a5634" or gfx.alpha("#b4bfd4", 1 - step / 4)
    gfx.rect(level.stairs.x - 5, level.stairs.y - 5 + step * 3, 10, 2, ink)
  end
  if level.key then gfx.sprite(art.key, level.key.x - 4, level.key.y - 3 + math.round(math.sin(time * 4))) end
  for _, slime in ipairs(level.slimes) do
    creature(art.slimes[slime.breed]:frame(time), slime, { fill = gfx.alpha("white", slime.flash) })
  end
  local pose = art.knight:frame(time, hero.is_running and "run" or "stand")
  creature(pose, hero, { flip_x = hero.aim.x < 0, fill = gfx.alpha("#e8445a", hero.hurt * 0.8) })
end

-- The mask reaches a little way into the walls, so that their faces are lit.
local function shine(from, range, colour)
  if vec2.distance(from, play.camera) > 320 + range then return end
  gfx.mask(collide.view(from, 0, math.pi, range, play.level.map), 9)
  gfx.glow(from.x, from.y, range, colour)
  gfx.mask()
end

local function draw_light(hero, level, time)
  gfx.target(light)
  gfx.clear(DARKNESS)
  aim_camera()
  gfx.blend("add")
  for i, torch in ipairs(level.torches) do
    shine(torch + vec2(0, 7), 110 + 10 * math.noise(time * 5, i), FIRELIGHT)
  end
  shine(vec2(hero), 125, LANTERN)
  gfx.target()
  gfx.camera()
  gfx.blend("multiply")
  gfx.sprite(light, 0, 0)
  gfx.blend()
end

local function draw_what_shines(hero, level, time)
  aim_camera()
  for i, torch in ipairs(level.torches) do
    gfx.sprite(art.torch:frame(time + i / 7), torch.x - 2, torch.y - 4)
  end
  if hero.swing > 0.4 then
    local tip = hero.aim:angle() + 1.3 - (hero.swing - 0.4) * 4
    gfx.sector(hero.x, hero.y, 17, tip - 0.9, tip, "#e8f4ff70")
    local edge = vec2(hero) + vec2.from_angle(tip, 17)
    gfx.line(hero.x, hero.y, edge.x, edge.y, "white")
  end
  play.sparks:draw()
  gfx.camera()
end

return function()
  local hero, level, time = play.hero, play.level, carom.time()
  aim_camera()
  draw_things(hero, level, time)
  draw_light(hero, level, time)
  draw_what_shines(hero, level, time)
  gfx.effect("bloom", { threshold = 0.72, radius = 8, strength = 0.9 })
  gfx.effect("vignette", { strength = 0.45 })
  if hero.hurt > 0.8 then gfx.effect("fringe", { distance = 1 }) end

  for heart = 1, hero.hearts do
    gfx.sprite(art.heart, heart * 9 - 4, 5)
  end
  if not level.key then gfx.sprite(art.key, 5, 15) end
  gfx.text({ "floor ", { play.depth, "gold" } }, 315, 4, "white", { align = "right", shadow = "black" })
  gfx.rect(0, 0, 320, 180, gfx.alpha("black", play.curtain))
end
