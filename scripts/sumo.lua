-- Sumo, for two to four players. Push the others off the ice, which is melting. The first to win three rounds wins.
-- Player 1 has WASD and Space, player 2 the arrows and Enter, and each player has a pad. Move or dash to join.
carom.config { title = "Sumo" }

local THRUST, DRAG, BOUNCE = 520, 1.6, 0.9
local DASH_SPEED, DASH_TIME, DASH_MASS, COOLDOWN = 330, 0.25, 3, 1.1
local RADIUS, RING_RADIUS, SMALLEST_RING, MELT_SPEED = 14, 150, 45, 4
local WINS_NEEDED, COUNTDOWN = 3, 2
local WATER, ICE, RIM = "#14284b", "#cfe8f5", "#7fb4d6"
local COLORS = { "#f2545b", "#3d8bfd", "#ffb627", "#3ecf8e" }
local NAMES = { "Red", "Blue", "Gold", "Green" }
local DASH_KEYS = { "space", "enter" }
local CENTER = vec2(320, 190)

local thud = audio.tone { wave = "triangle", freq = 180, slide = 70, length = 0.12, volume = 0.4 }
local whoosh = audio.tone { wave = "noise", freq = 1400, slide = 500, length = 0.15, volume = 0.12 }
local splash = audio.tone { wave = "noise", freq = 600, slide = 90, length = 0.5, volume = 0.3 }
local fanfare = audio.tone { freq = 440, slide = 880, length = 0.3, volume = 0.12 }
local spray =
  gfx.particles { life = { 0.3, 0.7 }, speed = { 20, 110 }, drag = 3, size = 3, colors = { "white", "#7fb4d600" } }

local players = {}
for number = 1, 4 do
  players[number] = { number = number, x = 0, y = 0, r = RADIUS, vx = 0, vy = 0, wins = 0, is_human = false }
end
local ring = { x = CENTER.x, y = CENTER.y, r = RING_RADIUS }
local on_ice, sinking = {}, {}
local countdown, banner, shake = 0, nil, 0

-- The computer plays the first two seats until someone takes them.
local function is_playing(player) return player.is_human or player.number <= 2 end

local function place(player)
  local outward = vec2.from_angle(({ 0.5, 0, 0.75, 0.25 })[player.number] * math.tau)
  player.x, player.y = CENTER.x + outward.x * ring.r * 0.6, CENTER.y + outward.y * ring.r * 0.6
  player.vx, player.vy, player.cooldown, player.facing = 0, 0, 0, -outward
  table.insert(on_ice, player)
end

local function start_round()
  on_ice, sinking, banner = {}, {}, nil
  ring.r, countdown = RING_RADIUS, COUNTDOWN
  for _, player in ipairs(players) do
    if is_playing(player) then place(player) end
  end
end

local function end_round(winner)
  banner = "A draw"
  if winner then
    winner.wins = winner.wins + 1
    banner = NAMES[winner.number] .. (winner.wins == WINS_NEEDED and " wins the match!" or " wins the round")
    fanfare:play()
  end
  carom.after(2, function()
    if winner and winner.wins == WINS_NEEDED then
      for _, player in ipairs(players) do
        player.wins = 0
      end
    end
    start_round()
  end)
end

local function wants_dash(number)
  return input.pressed("pad" .. number .. "_a") or DASH_KEYS[number] and input.pressed(DASH_KEYS[number])
end

local function join_or_leave(player)
  local number = player.number
  local has_pad = input.connected(number)
  local has_moved = input.direction(number):length() > 0 or wants_dash(number)
  local was_playing = is_playing(player)
  if player.had_pad and not has_pad then player.is_human = false end
  if has_moved or has_pad and not player.had_pad then player.is_human = true end
  player.had_pad = has_pad
  if is_playing(player) and not was_playing and not banner then place(player) end
end

-- Returns where the computer steers, and whether it dashes.
local function think(player)
  local position = vec2(player.x, player.y)
  local ahead = position + vec2(player.vx, player.vy) * 0.45
  if ahead:distance(CENTER) > ring.r - RADIUS then return position:direction(CENTER), false end
  local rival = on_ice[1] == player and on_ice[2] or on_ice[1]
  return position:direction(rival) * 0.7, position:distance(rival) < 55 and rng.chance(0.04)
end

local function steer(player, dt)
  local direction, dashes = input.direction(player.number), wants_dash(player.number)
  if not player.is_human then
    direction, dashes = think(player)
  end
  if direction:length() > 0 then player.facing = direction:normalize() end
  player.cooldown = player.cooldown - dt
  if countdown > 0 then return end
  player.vx, player.vy = player.vx + direction.x * THRUST * dt, player.vy + direction.y * THRUST * dt
  if dashes and player.cooldown <= 0 then
    player.vx, player.vy = player.facing.x * DASH_SPEED, player.facing.y * DASH_SPEED
    player.cooldown = COOLDOWN
    whoosh:play { pan = player.x / 320 - 1 }
  end
end

local function is_dashing(player) return player.cooldown > COOLDOWN - DASH_TIME end

local function bump(a, b)
  local normal = vec2(a.x, a.y):direction(b)
  local closing_speed = normal:dot(vec2(a.vx - b.vx, a.vy - b.vy))
  if closing_speed <= 0 then return end
  local mass_a, mass_b = is_dashing(a) and DASH_MASS or 1, is_dashing(b) and DASH_MASS or 1
  local push = normal * (closing_speed * (1 + BOUNCE) / (mass_a + mass_b))
  a.vx, a.vy = a.vx - push.x * mass_b, a.vy - push.y * mass_b
  b.vx, b.vy = b.vx + push.x * mass_a, b.vy + push.y * mass_a
  if closing_speed > 60 then
    thud:play { pitch = rng.float(0.9, 1.2), volume = math.min(1, closing_speed / 300) }
    spray:emit((a.x + b.x) / 2, (a.y + b.y) / 2, 8)
    shake = math.min(5, closing_speed / 80)
  end
end

local function falls(player)
  if collide.touches({ x = player.x, y = player.y }, ring) then return false end
  table.insert(sinking, { x = player.x, y = player.y, r = RADIUS, color = COLORS[player.number] })
  spray:emit(player.x, player.y, 40)
  splash:play { pan = player.x / 320 - 1 }
  return true
end

function init() start_round() end

function update(dt)
  countdown, shake = countdown - dt, math.approach(shake, 0, 20 * dt)
  for _, player in ipairs(players) do
    join_or_leave(player)
  end
  for _, player in ipairs(on_ice) do
    if not banner then steer(player, dt) end
    local drag = banner and 10 or DRAG
    player.vx, player.vy = math.damp(player.vx, 0, drag, dt), math.damp(player.vy, 0, drag, dt)
    player.x, player.y, player.r = player.x + player.vx * dt, player.y + player.vy * dt, RADIUS
    if is_dashing(player) and not banner then spray:emit(player.x, player.y, 1) end
  end
  for a, b in collide.pairs(on_ice) do
    bump(a, b)
  end
  collide.separate_all(on_ice)
  for _, body in ipairs(sinking) do
    body.r = math.approach(body.r, 0, 25 * dt)
  end
  if banner then return end
  if countdown < 0 then ring.r = math.approach(ring.r, SMALLEST_RING, MELT_SPEED * dt) end
  table.remove_if(on_ice, falls)
  if #on_ice < 2 then end_round(on_ice[1]) end
end

local function draw_player(player)
  gfx.circle(player.x + 1, player.y + 3, player.r, "#14284b40")
  gfx.shape(player, COLORS[player.number])
  if player.cooldown <= 0 then gfx.circle(player.x, player.y, player.r, "white", 2) end
  for side = -1, 1, 2 do
    local eye = vec2(player.x, player.y) + player.facing:rotate(side * 0.6) * player.r * 0.55
    gfx.circle(eye.x, eye.y, 3.5, "white")
    gfx.circle(eye.x + player.facing.x * 1.5, eye.y + player.facing.y * 1.5, 1.7, WATER)
  end
end

local function draw_score(player)
  local x, color = 80 + (player.number - 1) * 160, COLORS[player.number]
  local label = player.is_human and "" or is_playing(player) and " (computer)" or ": join with a pad"
  gfx.text(NAMES[player.number] .. label, x, 6, gfx.alpha(color, is_playing(player) and 1 or 0.6), { align = "center" })
  for round = 1, is_playing(player) and WINS_NEEDED or 0 do
    gfx.circle(x + (round - (WINS_NEEDED + 1) / 2) * 12, 25, 4, color, round > player.wins and 1 or nil)
  end
end

function draw()
  gfx.clear(WATER)
  gfx.push()
  gfx.translate(math.sin(carom.time() * 90) * shake, 0)
  for wave = 0, 2 do
    local age = (carom.time() * 0.25 + wave / 3) % 1
    gfx.circle(ring.x, ring.y + 4, ring.r + age * 70, gfx.alpha(RIM, 0.3 * (1 - age)), 2)
  end
  for _, body in ipairs(sinking) do
    gfx.shape(body, gfx.mix(WATER, body.color, body.r / RADIUS))
  end
  gfx.circle(ring.x, ring.y + 6, ring.r, RIM)
  gfx.shape(ring, ICE)
  gfx.circle(ring.x, ring.y, SMALLEST_RING, gfx.alpha(RIM, 0.5), 2)
  spray:draw()
  for _, player in ipairs(on_ice) do
    draw_player(player)
  end
  gfx.pop()
  for _, player in ipairs(players) do
    draw_score(player)
  end
  local text = banner or countdown > 0 and tostring(math.ceil(countdown))
  if text then gfx.text(text, CENTER.x, 110, "white", { align = "center", scale = 3, outline = WATER }) end
end
