-- 5,000 bodies in a map. The benchmark sets SCENE: they look up their way in a flow, or they move.
local map = carom.tilemap { columns = 128, rows = 128, size = 16, legend = { ["#"] = { solid = true } } }
for _ = 1, 3000 do
  map:set(rng.int(2, 128), rng.int(2, 128), "#")
end
local flow, bodies = map:flow { x = 8, y = 8 }, {}
while #bodies < 5000 do
  local body = { x = rng.float(0, map.w), y = rng.float(0, map.h), r = 3 }
  body.heading = flow:direction(body)
  if not collide.overlaps(body, map) then bodies[#bodies + 1] = body end
end

function update()
  for _, body in ipairs(bodies) do
    if SCENE == "follow" then
      body.heading = flow:direction(body)
    else
      collide.move(body, body.heading.x, body.heading.y, map)
    end
  end
end
