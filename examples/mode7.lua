-- A floor in perspective, from two triangles. Left and right steer.
carom.config { width = 320, height = 180 }
local checks = gfx.image { text = "ab\nba", palette = { a = "seagreen", b = "khaki" } }
local HORIZON, FOCUS, EYE_HEIGHT = 60, 160, 1
local position, heading = vec2(0, 0), 0.3

function update(dt)
  heading = heading + input.axis("left", "right") * dt
  position = position + vec2(3 * dt, 0):rotate(heading)
end

-- The corner of the floor at the screen's left or right edge, so far ahead.
local function corner(side, z, color)
  local place = position + vec2(z, side * z):rotate(heading)
  local x, y = 160 + side * FOCUS, HORIZON + EYE_HEIGHT * FOCUS / z
  return { x = x, y = y, u = place.x, v = place.y, z = z, color = color }
end

function draw()
  gfx.gradient(0, 0, 320, HORIZON + 8, "royalblue", "lightblue")
  local a, b, c, d = corner(-1, 20, "steelblue"), corner(1, 20, "steelblue"), corner(1, 1), corner(-1, 1)
  gfx.triangles({ a, b, c, a, c, d }, checks)
end
