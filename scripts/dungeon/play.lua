-- The rules: the knight, the slimes, the key and the stairs.
local dialogue = require("dialogue")
local dig = require("level")

local WALK_SPEED, REACH, KNOCKBACK = 70, 15, 170
local SLIME_SPEEDS, SCENT = { 22, 38 }, 110 -- a slime follows a way of up to SCENT pixels
local LAST_FLOOR, HEARTS = 3, 5

local swish, thud, chime = audio.effect("laser", 4), audio.effect("hit"), audio.effect("powerup")
local play = { sparks = gfx.particles { life = { 0.2, 0.6 }, speed = { 20, 90 }, drag = 4, size = { 1, 2 } } }

function play.enter(depth)
  local level, hearts = dig(depth), depth > 1 and play.hero.hearts or HEARTS
  play.depth, play.level, play.curtain, play.ending = depth, level, 0, nil
  play.hero = { x = level.start.x, y = level.start.y, r = 4, hearts = hearts, aim = vec2(1, 0), swing = 0, hurt = 0 }
  play.camera = vec2(play.hero)
end

function play.greet()
  dialogue.say { "Three floors down burns the ", { "last ember", "orange" }, ". Bring it home, knight." }
  dialogue.say { "Each floor hides a ", { "key", "gold" }, ". The ", { "slimes", "#7ddc5a" }, " will smell you." }
end

local function descend()
  play.is_descending = true
  carom.wait(carom.tween(play, { curtain = 1 }, 0.4))
  if play.depth == LAST_FLOOR then
    play.curtain = 0
    dialogue.say { "The ", { "ember", "orange" }, " is warm in your hands." }
    play.ending = "YOU WIN"
  else
    play.enter(play.depth + 1)
    play.curtain = 1
    carom.wait(carom.tween(play, { curtain = 0 }, 0.4))
  end
  play.is_descending = false
end

local function strike(hero, level)
  local blade = vec2(hero) + hero.aim * REACH / 2
  hero.swing = 1
  swish:play { volume = 0.3 }
  for _, slime in ipairs(collide.all({ x = blade.x, y = blade.y, r = REACH * 0.7 }, level.slimes)) do
    slime.health, slime.flash, slime.push = slime.health - 1, 1, vec2.direction(hero, slime) * KNOCKBACK
    play.sparks:emit(slime.x, slime.y, 12, { colors = { "white", "#7ddc5a", "#7ddc5a00" } })
    thud:play { pitch = rng.float(1, 1.4) }
  end
  table.remove_if(level.slimes, function(slime) return slime.health <= 0 end)
end

local function move_hero(hero, level, dt)
  local heading = input.vector("west", "east", "north", "south")
  hero.is_running = heading:length() > 0
  hero.aim = hero.is_running and heading or hero.aim
  hero.swing, hero.hurt = math.approach(hero.swing, 0, dt * 4), math.approach(hero.hurt, 0, dt)
  collide.move(hero, heading.x * WALK_SPEED * dt, heading.y * WALK_SPEED * dt, level.map)
  if input.pressed("strike") and hero.swing == 0 then strike(hero, level) end
end

local function move_slimes(hero, level, dt)
  local scent = level.map:flow(hero, { range = SCENT })
  collide.separate_all(level.slimes)
  for _, slime in ipairs(level.slimes) do
    local heading = scent:distance(slime) == 0 and vec2.direction(slime, hero) or scent:direction(slime)
    local step = (heading * SLIME_SPEEDS[slime.breed] + slime.push) * dt
    collide.move(slime, step.x, step.y, level.map)
    slime.push, slime.flash = slime.push * 0.88, math.approach(slime.flash, 0, dt * 5)
  end
end

local function touch_things(hero, level)
  local biter = hero.hurt == 0 and collide.first(hero, level.slimes)
  if biter then
    hero.hearts, hero.hurt, biter.push = hero.hearts - 1, 1, vec2.direction(hero, biter) * KNOCKBACK
    play.ending = hero.hearts == 0 and "YOU FELL" or nil
    thud:play { pitch = 0.6 }
  elseif level.key and vec2.distance(hero, level.key) < 9 then
    play.sparks:emit(level.key.x, level.key.y, 30, { colors = { "white", "gold", "#ffd70000" } })
    level.key, hero.hearts = nil, math.min(hero.hearts + 1, HEARTS)
    chime:play()
  elseif not level.key and vec2.distance(hero, level.stairs) < 7 then
    carom.run(descend)
  end
end

function play.update(dt)
  if dialogue.line or play.is_descending then return end
  move_hero(play.hero, play.level, dt)
  move_slimes(play.hero, play.level, dt)
  touch_things(play.hero, play.level)
  play.camera = play.camera:lerp(play.hero, 0.1)
end

return play
