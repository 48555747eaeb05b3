-- Stealth. Take the gems and reach the door, without staying in a guard's light. Move with the arrows or WASD.
carom.config { title = "Stealth", width = 400, height = 240 }

local PLAYER_SPEED, GUARD_SPEED, GUARD_TURN = 75, 36, 2.5
local SIGHT, HALF_CONE = 95, math.rad(32)
local SECONDS_TO_NOTICE = 0.5

local map = carom.tilemap {
  size = 20,
  legend = {
    ["#"] = { solid = true, color = "#3d4270" },
    ["@"] = { object = "start" },
    ["*"] = { object = "gem" },
    ["D"] = { object = "door" },
    [">"] = { object = "guard", facing = 0 },
    ["<"] = { object = "guard", facing = math.pi },
    ["v"] = { object = "guard", facing = math.pi / 2 },
  },
  text = [[
    ####################
    #@..#.......#.....*#
    #...#..v....#..##..#
    #...#....#.....#..<#
    #........#*....#...#
    ###..##..###.......#
    #.....#......##..###
    #.>...........#....#
    #..##....##...#..v.#
    #..#*....##........#
    #..#..........#...D#
    ####################
  ]],
}
local chime = audio.tone { wave = "triangle", freq = 880, slide = 1760, length = 0.2, volume = 0.3 }
local siren = audio.tone { wave = "saw", freq = 500, slide = 900, length = 0.6, volume = 0.15 }

local start = collide.center(map:objects("start")[1])
local player = { x = start.x, y = start.y, r = 5 }
local door, gems, guards = map:objects("door")[1], {}, {}
local alarm, outcome = 0, nil

for _, marker in ipairs(map:objects()) do
  local x, y = collide.center(marker):unpack()
  if marker.object == "gem" then table.insert(gems, { x = x - 4, y = y - 4, w = 8, h = 8, angle = math.pi / 4 }) end
  if marker.object == "guard" then
    table.insert(guards, { x = x, y = y, r = 6, facing = marker.facing, goal = marker.facing })
  end
end

-- A guard walks until a wall is near, and then turns about.
local function patrol(guard, dt)
  guard.facing = math.approach_angle(guard.facing, guard.goal, GUARD_TURN * dt)
  if guard.facing ~= guard.goal then return end
  if collide.raycast(guard, guard.facing, map, 14) then
    guard.goal = math.wrap(guard.goal + math.pi, 0, math.tau)
  else
    local step = vec2.from_angle(guard.facing, GUARD_SPEED * dt)
    collide.move(guard, step.x, step.y, map)
  end
end

function update(dt)
  if outcome then
    if input.pressed("space") or input.pressed("pad_a") then carom.restart() end
    return
  end
  local step, is_seen = input.direction() * PLAYER_SPEED * dt, false
  collide.move(player, step.x, step.y, map)
  for _, guard in ipairs(guards) do
    guard.sees = vec2.in_cone(guard, guard.facing, player, HALF_CONE, SIGHT) and collide.sees(guard, player, map)
    is_seen = is_seen or guard.sees or collide.overlaps(guard, player)
    if not guard.sees then patrol(guard, dt) end
  end
  alarm = math.approach(alarm, is_seen and 1 or 0, dt / SECONDS_TO_NOTICE)

  local gem = collide.first(player, gems)
  if gem then
    table.remove_if(gems, function(other) return other == gem end)
    chime:play()
  end
  if alarm == 1 then
    outcome = "CAUGHT"
    siren:play()
  elseif #gems == 0 and collide.overlaps(player, door) then
    outcome = "ESCAPED"
    chime:play { pitch = 0.5 }
  end
end

function draw()
  gfx.clear("#14162b")
  for _, guard in ipairs(guards) do
    gfx.shape(collide.view(guard, guard.facing, HALF_CONE, SIGHT, map), guard.sees and "#ff5d7380" or "#ffe06640")
  end
  map:draw()
  gfx.shape(door, #gems == 0 and "#6bdf78" or "#2c5038", 3)
  gfx.shape(gems, "#4dc3ff")
  gfx.shape(guards, "#ff9f43")
  gfx.shape(player, gfx.mix("white", "#ff5d73", alarm))
  gfx.text(#gems > 0 and "Gems left: " .. #gems or "Get to the door", 24, 6)
  if outcome then gfx.text(outcome .. "\nPress Space", 200, 100, "white", { align = "center", scale = 2 }) end
end
