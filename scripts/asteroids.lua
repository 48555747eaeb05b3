-- Asteroids. Left and right turn, up thrusts, Space fires. The rocks are concave, and a shot can pass through a notch.
carom.config { title = "Asteroids" }

local TURN, THRUST, DRAG = 4.5, 320, 0.5
local BULLET_SPEED, BULLET_LIFE, RELOAD_TIME = 460, 0.8, 0.16
local ROCK_RADII = { 11, 22, 42 }
local SHIELD_TIME = 2

input.bind { fire = { "space", "pad_a" } }
local pew = audio.tone { freq = 900, slide = 250, length = 0.1, volume = 0.1 }
local boom = audio.tone { wave = "noise", freq = 500, slide = 60, length = 0.4, volume = 0.3 }
local dust =
  gfx.particles { life = { 0.3, 0.9 }, speed = { 20, 130 }, drag = 2, size = 2, colors = { "white", "#ff9f4300" } }

local ship = { x = 320, y = 180, angle = -math.pi / 2, vx = 0, vy = 0, vertices = { 11, 0, -8, 7, -4, 0, -8, -7 } }
local rocks, bullets = {}, {}
local score, lives, wave = 0, 3, 0
local shield, cooldown = SHIELD_TIME, 0

local function add_rock(x, y, size)
  local velocity, vertices = rng.direction() * rng.float(40, 90) / size, {}
  for corner = 1, 12 do
    local reach = corner % 4 == 0 and rng.float(0.45, 0.7) or rng.float(0.85, 1.1)
    vertices[corner] = vec2.from_angle(corner / 12 * math.tau, ROCK_RADII[size] * reach)
  end
  local spin = rng.float(-1, 1)
  table.insert(
    rocks,
    { x = x, y = y, vx = velocity.x, vy = velocity.y, angle = 0, spin = spin, size = size, vertices = vertices }
  )
end

local function drift(thing, dt)
  local margin = ROCK_RADII[thing.size] or 8
  thing.x = math.wrap(thing.x + thing.vx * dt, -margin, gfx.width() + margin)
  thing.y = math.wrap(thing.y + thing.vy * dt, -margin, gfx.height() + margin)
end

local function shatter(rock)
  table.remove_if(rocks, function(other) return other == rock end)
  for _ = 1, rock.size > 1 and 2 or 0 do
    add_rock(rock.x, rock.y, rock.size - 1)
  end
  dust:emit(rock.x, rock.y, 12 * rock.size)
  boom:play { pitch = 2 / rock.size, pan = rock.x / 320 - 1 }
end

local function pilot(dt)
  local stick = input.direction()
  ship.angle = ship.angle + stick.x * TURN * dt
  local nose = vec2.from_angle(ship.angle)
  if stick.y < 0 then
    ship.vx, ship.vy = ship.vx + nose.x * THRUST * dt, ship.vy + nose.y * THRUST * dt
    dust:emit(ship.x - nose.x * 5, ship.y - nose.y * 5, 1, { angle = ship.angle + math.pi, life = 0.25 })
  end
  ship.vx, ship.vy = math.damp(ship.vx, 0, DRAG, dt), math.damp(ship.vy, 0, DRAG, dt)
  drift(ship, dt)

  shield, cooldown = shield - dt, cooldown - dt
  if input.down("fire") and cooldown <= 0 then
    local velocity = nose * BULLET_SPEED
    table.insert(bullets, { x = ship.x, y = ship.y, r = 1.5, vx = velocity.x, vy = velocity.y, life = BULLET_LIFE })
    cooldown = RELOAD_TIME
    pew:play()
  end
  local rock = shield <= 0 and collide.first(ship, rocks)
  if rock then
    shatter(rock)
    lives, shield = lives - 1, SHIELD_TIME
    ship.x, ship.y, ship.vx, ship.vy = 320, 180, 0, 0
  end
end

function update(dt)
  if #rocks == 0 then
    wave, shield = wave + 1, SHIELD_TIME
    for _ = 1, 3 + wave do
      add_rock(rng.float(0, gfx.width()), rng.pick { 20, gfx.height() - 20 }, #ROCK_RADII)
    end
  end
  if lives > 0 then
    pilot(dt)
  elseif input.pressed("fire") then
    carom.restart()
  end
  for _, rock in ipairs(rocks) do
    rock.angle = rock.angle + rock.spin * dt
    drift(rock, dt)
  end
  for _, bullet in ipairs(bullets) do
    local hit = collide.sweep(bullet, bullet.vx * dt, bullet.vy * dt, rocks)
    bullet.life = hit and 0 or bullet.life - dt
    drift(bullet, dt)
    if hit then
      score = score + 60 / hit.item.size
      shatter(hit.item)
    end
  end
  table.remove_if(bullets, function(bullet) return bullet.life <= 0 end)
end

function draw()
  gfx.smooth(true)
  gfx.clear("#0b0c1a")
  gfx.shape(rocks, "#1d2040")
  gfx.shape(rocks, "#aab0e8", 1.5)
  gfx.shape(bullets, "#ffe066")
  dust:draw()
  if lives > 0 then
    gfx.shape(ship, gfx.alpha("#4dc3ff", shield > 0 and math.wave("square", shield, 0.2, 0.3, 1) or 1))
  end
  gfx.smooth(false)
  gfx.text(("SCORE %d   WAVE %d   SHIPS %d"):format(score, wave, lives), 8, 6)
  if lives == 0 then gfx.text("GAME OVER\nPress Space", 320, 150, "white", { align = "center", scale = 3 }) end
end
