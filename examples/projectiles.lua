-- Shots cross 50 pixels a frame, and still stop at a wall 2 pixels thick. Click to fire; lobs fall and bounce.
local cannon = vec2(60, 300)
local walls = { { x = 500, y = 40, w = 2, h = 290 }, { x = 0, y = 330, w = 640, h = 30 } }
local shots, marks = {}, {}

function update(dt)
  if input.pressed("mouse_left") then
    local aim = vec2.direction(cannon, input.mouse())
    table.insert(
      shots,
      { x = cannon.x, y = cannon.y, r = 2, vx = aim.x * 3000, vy = aim.y * 3000, gravity = 0, life = 1 }
    )
    table.insert(
      shots,
      { x = cannon.x, y = cannon.y, r = 5, vx = aim.x * 520, vy = aim.y * 520, gravity = 500, life = 5 }
    )
  end
  for _, shot in ipairs(shots) do
    shot.vy, shot.life = shot.vy + shot.gravity * dt, shot.life - dt
    local hits = collide.move(shot, shot.vx * dt, shot.vy * dt, walls, shot.gravity > 0 and "bounce" or "stop")
    if hits[1] then marks[#marks % 50 + 1] = hits[1].point end
  end
  table.remove_if(shots, function(shot) return shot.life <= 0 end)
end

function draw()
  gfx.shape(walls, "#5a60a0")
  gfx.shape(shots, "#ffe066")
  gfx.circle(cannon.x, cannon.y, 12, "#4dc3ff")
  for _, mark in ipairs(marks) do
    gfx.circle(mark.x, mark.y, 6, "#ff5d73", 1)
  end
end
