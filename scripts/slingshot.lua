-- Slingshot. Drag the stone back with the mouse and let go, to topple the green targets. R starts again.
carom.config { title = "Slingshot" }

local POWER, LONGEST_PULL = 9.5, 70
local GRAVITY = 500
local FATAL_BLOW = 80 -- a change of speed, in pixels a second
local SLING = vec2(100, 262)

local twang = audio.tone { wave = "triangle", freq = 140, slide = 420, length = 0.15, volume = 0.4 }
local thud = audio.tone { wave = "noise", freq = 160, slide = 50, length = 0.12, volume = 0.3 }
local puff = gfx.particles { life = { 0.3, 0.7 }, speed = { 30, 120 }, size = 3, colors = { "#6bdf78", "#6bdf7800" } }

local world = physics.world { gravity = { x = 0, y = GRAVITY } }
local ground = world:add({ x = -2000, y = 330, w = 5000, h = 60 }, { type = "static", friction = 0.9 })
local planks, targets, stones = {}, {}, {}
local stones_left, pull = 5, nil

local function add_storey(x, floor)
  for _, plank in ipairs {
    { x = x, y = floor - 48, w = 8, h = 48 },
    { x = x + 48, y = floor - 48, w = 8, h = 48 },
    { x = x - 4, y = floor - 56, w = 64, h = 8 },
  } do
    table.insert(planks, world:add(plank, { friction = 0.7 }))
  end
  table.insert(targets, world:add { x = x + 28, y = floor - 10, r = 10, is_target = true })
end

add_storey(400, 330)
add_storey(400, 274)
add_storey(520, 330)

local beam = world:add({ x = 300, y = 90, w = 20, h = 6 }, { type = "static" })
local weight = world:add({ x = 310, y = 190, r = 12 }, { density = 3 })
world:joint("rope", beam, weight)

local function aim()
  if input.pressed("mouse_left") and stones_left > 0 then pull = vec2() end
  if not pull then return end
  pull = (input.mouse() - SLING):limit(LONGEST_PULL)
  if input.down("mouse_left") then return end
  local stone = { x = SLING.x + pull.x, y = SLING.y + pull.y, r = 8, vx = -pull.x * POWER, vy = -pull.y * POWER }
  table.insert(stones, world:add(stone, { density = 4, bounce = 0.2, bullet = true }))
  stones_left, pull = stones_left - 1, nil
  twang:play()
end

local function strike(body, impulse)
  if not body.is_target or body.is_down or impulse / world:mass(body) < FATAL_BLOW then return end
  body.is_down = true
  world:remove(body)
  puff:emit(body.x, body.y, 30)
end

function update(dt)
  if input.pressed("r") then carom.restart() end
  aim()
  world:step(dt)
  for _, contact in ipairs(world:contacts()) do
    if contact.impulse > 20000 then thud:play { volume = math.min(1, contact.impulse / 200000) } end
    strike(contact.a, contact.impulse)
    strike(contact.b, contact.impulse)
  end
  table.remove_if(targets, function(target) return target.is_down end)
end

function draw()
  gfx.smooth(true)
  gfx.clear("#23305c")
  gfx.shape(ground, "#2c5038")
  gfx.line(SLING.x, SLING.y, SLING.x, 330, "#8a5a3c", 6)
  gfx.line(beam.x + 10, beam.y + 3, weight.x, weight.y, "#c9b79c", 1.5)
  gfx.shape({ beam, planks }, "#d99a5b")
  gfx.shape(planks, "#8a5a3c", 1.5)
  gfx.shape(targets, "#6bdf78")
  gfx.shape({ stones, weight }, "#aab0c8")
  puff:draw()
  local pouch = SLING + (pull or vec2())
  gfx.line(SLING.x, SLING.y, pouch.x, pouch.y, "#ff5d73", 2)
  if stones_left > 0 then gfx.circle(pouch.x, pouch.y, 8, "#aab0c8") end
  for t = 0.06, pull and 0.6 or 0, 0.06 do
    local dot = pouch - pull * POWER * t
    gfx.circle(dot.x, dot.y + GRAVITY * t * t / 2, 1.5, "#ffffff90")
  end
  gfx.smooth(false)
  gfx.text(
    #targets == 0 and "All down! R starts again" or ("Stones: %d   Targets: %d"):format(stones_left, #targets),
    8,
    8
  )
end
