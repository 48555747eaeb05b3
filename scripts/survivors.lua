-- Survivors. Keep moving: you fire by yourself, and thousands are on their way.
carom.config { title = "Survivors" }

local PLAYER_SPEED, ENEMY_SPEED, BULLET_SPEED = 110, 34, 420
local MOST_ENEMIES, SPAWNS_A_SECOND = 4000, 150
local VOLLEY, VOLLEY_TIME, PIERCE = 7, 0.25, 3
local DAMAGE_A_SECOND = 6 -- from each enemy that touches

local pop = audio.tone { wave = "noise", freq = 1400, slide = 300, length = 0.06, volume = 0.08 }
local gore =
  gfx.particles { life = { 0.2, 0.5 }, speed = { 30, 120 }, drag = 4, size = 2, colors = { "#ffe066", "#ff5d7300" } }

local player = { x = 0, y = 0, r = 6, health = 100 }
local enemies, bullets = {}, {}
local kills, seconds = 0, 0

carom.every(0.1, function()
  for _ = 1, math.min(SPAWNS_A_SECOND / 10, MOST_ENEMIES - #enemies) do
    local place = player + rng.direction() * rng.float(380, 460)
    table.insert(
      enemies,
      { x = place.x, y = place.y, r = rng.float(3, 4.5), color = gfx.hsv(rng.float(0.9, 1.05), 0.6, 0.9) }
    )
  end
end)

carom.every(VOLLEY_TIME, function()
  local nearest = player.health > 0 and collide.closest(player, enemies)
  for shot = 1, nearest and VOLLEY or 0 do
    local velocity =
      vec2.from_angle(vec2.angle_to(player, nearest.item) + (shot - (VOLLEY + 1) / 2) * 0.14, BULLET_SPEED)
    table.insert(
      bullets,
      { x = player.x, y = player.y, r = 2.5, vx = velocity.x, vy = velocity.y, life = 0.9, hits = PIERCE }
    )
  end
end)

-- The crowd slows as it presses together, so that those behind do not push those ahead into each other.
local function chase(dt)
  for a, b in collide.pairs(enemies) do
    local behind = vec2.distance_squared(a, player) > vec2.distance_squared(b, player) and a or b
    behind.is_blocked = true
  end
  for _, enemy in ipairs(enemies) do
    enemy.x, enemy.y = vec2.approach(enemy, player, enemy.is_blocked and 0 or ENEMY_SPEED * dt):unpack()
    enemy.is_blocked = false
  end
  collide.separate_all(enemies)
end

local function shoot(dt)
  local before = kills
  for _, bullet in ipairs(bullets) do
    bullet.x, bullet.y, bullet.life = bullet.x + bullet.vx * dt, bullet.y + bullet.vy * dt, bullet.life - dt
  end
  for bullet, enemy in collide.pairs(bullets, enemies) do
    if bullet.hits > 0 and not enemy.is_dead then
      bullet.hits, enemy.is_dead, kills = bullet.hits - 1, true, kills + 1
      gore:emit(enemy.x, enemy.y, 10)
    end
  end
  if kills > before then pop:play() end
  table.remove_if(bullets, function(bullet) return bullet.life <= 0 or bullet.hits == 0 end)
  table.remove_if(enemies, function(enemy) return enemy.is_dead end)
end

function update(dt)
  if player.health > 0 then
    player.x, player.y = (player + input.direction() * PLAYER_SPEED * dt):unpack()
    player.health = math.max(0, player.health - #collide.all(player, enemies) * DAMAGE_A_SECOND * dt)
    seconds = seconds + dt
  elseif input.pressed("space") or input.pressed("pad_a") then
    carom.restart()
  end
  chase(dt)
  shoot(dt)
end

function draw()
  gfx.clear("#14162b")
  gfx.camera(player.x, player.y)
  for x = math.round(player.x, 40) - 360, player.x + 360, 40 do
    for y = math.round(player.y, 40) - 200, player.y + 200, 40 do
      gfx.rect(x, y, 2, 2, "#2a2e55")
    end
  end
  for _, enemy in ipairs(enemies) do
    gfx.circle(enemy.x, enemy.y, enemy.r, enemy.color)
  end
  gore:draw()
  gfx.shape(bullets, "#ffe066")
  gfx.shape(player, "#4dc3ff")
  gfx.camera()
  gfx.rect(0, 0, gfx.width(), 16, "#14162bd0")
  gfx.rect(6, 5, player.health, 6, "#6bdf78")
  gfx.text(("%d s   %d down   %d coming"):format(seconds, kills, #enemies), 634, 4, "white", { align = "right" })
  if player.health == 0 then gfx.text("OVERRUN\nPress Space", 320, 80, "white", { align = "center", scale = 3 }) end
end
