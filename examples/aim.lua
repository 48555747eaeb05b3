-- Aim assist picks what is best lined up with the mouse, not what is nearest.
local HALF_ANGLE, RANGE = math.rad(20), 300
local player, enemies = { x = 320, y = 180, r = 8 }, {}
for i = 1, 14 do
  enemies[i] = { x = rng.int(20, 620), y = rng.int(20, 340), r = 7 }
end

function draw()
  local facing = vec2.angle_to(player, input.mouse())
  local chosen, dot = vec2.aim(player, facing, enemies, HALF_ANGLE, RANGE)
  gfx.sector(player.x, player.y, RANGE, facing - HALF_ANGLE, facing + HALF_ANGLE, "#ffffff20")
  gfx.shape(enemies, "#ff5d73")
  gfx.shape(player, "#4dc3ff")
  if chosen then
    gfx.circle(chosen.x, chosen.y, 13, "yellow", 2)
    gfx.text(("dot product %.3f"):format(dot), 8, 8)
  end
end
