-- Run it with `carom .`, then change a number and save: the game goes on, with the change.
carom.config { width = 320, height = 180, menu = true }

local SPEED = 90

local player = { x = 40, y = 84, w = 12, h = 12 }
local coin = { x = 260, y = 90, r = 4 }
local walls = {
  { x = 100, y = 30, w = 12, h = 80 },
  { x = 200, y = 70, w = 12, h = 80 },
}
local score = 0
local ding = audio.tone { freq = 660, slide = 1320, length = 0.12, volume = 0.2 }

function update(dt)
  local step = input.direction() * SPEED * dt
  collide.move(player, step.x, step.y, walls)
  collide.keep_inside(player, gfx.screen())

  if collide.overlaps(player, coin) then
    score = score + 1
    ding:play()
    repeat
      coin.x, coin.y = rng.int(10, 310), rng.int(20, 170)
    until not collide.touches(coin, { walls, player })
  end
end

function draw()
  gfx.clear("#1a1c2c")
  gfx.shape(walls, "slategray")
  gfx.shape(coin, "gold")
  gfx.shape(player, "tomato")
  gfx.text("Coins: " .. score, 4, 4)
end
