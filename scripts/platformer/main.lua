-- A platformer. Run with the arrows or A and D, and jump with Space.
-- Open level.tmx in Tiled, and save it while you play.
carom.config { title = "Platformer", width = 320, height = 180 }

local RUN_SPEED, ACCELERATION = 110, 900
local GRAVITY, JUMP_SPEED, FASTEST_FALL = 800, 270, 360
local COYOTE_TIME = 0.08 -- how long after leaving a ledge a jump still works

local hero_poses = require("hero")
local map = carom.tilemap("level.tmx")
local spikes = map:tiles("spike")

input.bind { jump = { "space", "z", "up", "pad_a" } }
local hop = audio.tone { freq = 260, slide = 620, length = 0.12, volume = 0.12 }
local ding = audio.tone { wave = "triangle", freq = 990, slide = 1480, length = 0.15, volume = 0.3 }
local ouch = audio.tone { wave = "noise", freq = 700, slide = 80, length = 0.3, volume = 0.25 }

local start, flag = map:objects("start")[1], map:objects("flag")[1]
local coins, lifts = map:objects("coin"), map:objects("lift")
local hero = { x = start.x, y = start.y, w = 8, h = 12, vx = 0, vy = 0, facing = 1, airtime = 0 }
local camera = vec2(hero)
local seconds, coin_count, is_finished = 0, 0, false
local best = carom.load("best")

local function move_lifts()
  for _, lift in ipairs(lifts) do
    local shift = math.wave("sine", carom.time(), lift.period, 0, lift.travel)
    collide.carry(lift, shift - (lift.shift or 0), 0, hero, map)
    lift.shift = shift
  end
end

local function run_and_jump(dt)
  local run = math.sign(input.direction().x)
  hero.facing = run ~= 0 and run or hero.facing
  hero.vx = math.approach(hero.vx, run * RUN_SPEED, ACCELERATION * dt)
  hero.vy = math.min(hero.vy + GRAVITY * dt, FASTEST_FALL)
  if input.pressed("jump") and hero.airtime < COYOTE_TIME then
    hero.vy, hero.airtime = -JUMP_SPEED, COYOTE_TIME
    hop:play()
  elseif input.released("jump") and hero.vy < 0 then
    hero.vy = hero.vy / 2
  end

  local hits = collide.walk(hero, hero.vx * dt, hero.vy * dt, { map, lifts })
  hero.x = math.clamp(hero.x, 0, map.w - hero.w)
  hero.airtime = hits.ground and hero.vy >= 0 and 0 or hero.airtime + dt
end

local function touch_things()
  for _, coin in ipairs(collide.all(hero, coins)) do
    coin_count = coin_count + 1
    table.remove_if(coins, function(other) return other == coin end)
    ding:play()
  end
  if hero.y > map.h or collide.overlaps(hero, spikes) then
    hero.x, hero.y, hero.vx, hero.vy = start.x, start.y, 0, 0
    ouch:play()
  elseif collide.overlaps(hero, flag) then
    is_finished, best = true, math.min(best or seconds, seconds)
    carom.save("best", best)
    ding:play { pitch = 0.5 }
  end
end

function update(dt)
  move_lifts()
  if is_finished then
    if input.pressed("jump") then carom.restart() end
    return
  end
  seconds = seconds + dt
  run_and_jump(dt)
  touch_things()
  camera.x, camera.y = math.damp(camera.x, hero.x + hero.facing * 20, 5, dt), math.damp(camera.y, hero.y, 5, dt)
end

function draw()
  gfx.clear("#5b8fd9")
  gfx.camera(math.round(camera.x), math.round(camera.y), { bounds = map })
  map:draw()
  gfx.shape(lifts, "#d99a5b")
  gfx.shape(lifts, "#5c3a28", 1)
  for _, coin in ipairs(coins) do
    gfx.ellipse(coin.x, coin.y, math.wave("sine", carom.time(), 0.8, 1, coin.r), coin.r, "#ffe066")
  end
  gfx.rect(flag.x, flag.y, 2, flag.h, "white")
  gfx.polygon({ flag.x + 2, flag.y, flag.x + 16, flag.y + 5, flag.x + 2, flag.y + 10 }, "#ff5d73")
  local pose = hero.airtime > 0 and "jump" or math.abs(hero.vx) < 5 and "stand" or "run"
  gfx.sprite(hero_poses:frame(seconds, pose), hero.x - 1, hero.y, { flip_x = hero.facing < 0 })

  gfx.camera()
  gfx.text(("%.2f s   coins %d"):format(seconds, coin_count), 4, 4)
  if best then gfx.text(("best %.2f s"):format(best), 316, 4, "#ffe066", { align = "right" }) end
  if is_finished then gfx.text("Made it!\nJump to go again", 160, 50, "white", { align = "center", scale = 2 }) end
end
