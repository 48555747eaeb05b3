-- Picking in three dimensions: a ray from the eye through the mouse. The picture itself is a grid of such rays.
carom.config { width = 320, height = 180 }
local EYE, LIGHT = vec3(0, 0, 0), vec3(-1, -2, -2):normalize()

local corners = { vec3(0, -1, 0), vec3(-1, 1, -1), vec3(1, 1, -1), vec3(1, 1, 1), vec3(-1, 1, 1) }
local pyramid =
  { mesh = collide3.mesh(corners, { 1, 2, 3, 1, 3, 4, 1, 4, 5, 1, 5, 2 }), position = vec3(0, 0.5, 7), name = "mesh" }
local solids = {
  pyramid,
  { x = -3, y = 0.3, z = 7, r = 1.2, name = "sphere" },
  { min = vec3(2.2, 0, 6), max = vec3(3.8, 1.5, 7.5), name = "box" },
  { vertices = { vec3(-6, 1.5, 4), vec3(6, 1.5, 4), vec3(6, 1.5, 11), vec3(-6, 1.5, 11) }, name = "quad" },
}

local function pick(x, y)
  return collide3.raycast(EYE, vec3(x - 160, y - 70, 220), solids)
end

function update()
  pyramid.rotation = vec3(0, carom.time(), 0)
end

function draw()
  local picked = pick(input.mouse():unpack())
  for y = 20, 156, 4 do
    for x = 0, 316, 4 do
      local hit = pick(x + 2, y + 2)
      local color = hit and picked and hit.item == picked.item and "#ffe066" or "#8f96d6"
      if hit then gfx.rect(x, y, 4, 4, gfx.mix("#14162b", color, 0.55 + 0.45 * hit.normal:dot(LIGHT))) end
    end
  end
  if picked then gfx.text(("%s, %.2f away"):format(picked.item.name, picked.distance), 4, 4) end
end
