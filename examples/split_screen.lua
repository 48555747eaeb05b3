-- Two cameras, each with a view of its own. One player has WASD, and the other has the arrows.
local players = {
  { x = 0, y = 0, r = 10, color = "tomato", keys = { "a", "d", "w", "s" } },
  { x = 90, y = 40, r = 10, color = "skyblue", keys = { "left", "right", "up", "down" } },
}

function update(dt)
  for _, player in ipairs(players) do
    player.x = player.x + input.axis(player.keys[1], player.keys[2]) * 150 * dt
    player.y = player.y + input.axis(player.keys[3], player.keys[4]) * 150 * dt
  end
end

local function draw_world()
  gfx.clear "darkolivegreen"
  for i = 0, 99 do
    gfx.circle(i % 10 * 80 - 360, math.floor(i / 10) * 80 - 360, 14, "darkgreen")
  end
  for _, player in ipairs(players) do
    gfx.shape(player, player.color)
  end
end

function draw()
  for i, player in ipairs(players) do
    gfx.camera(player.x, player.y, { view = { x = (i - 1) * 322, y = 0, w = 318, h = 360 } })
    draw_world()
  end
end
