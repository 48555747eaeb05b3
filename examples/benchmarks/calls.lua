-- 200,000 overlap tests a frame. The benchmark sets SCENE.
local COUNT, SITES = 1000, 50

local test = "collide.overlaps(a, b)"
if SCENE:find("inline") then test = "a.x < b.x + b.w and b.x < a.x + a.w and a.y < b.y + b.h and b.y < a.y + a.h" end
local is_mixed = SCENE:find("mixed")

-- Mixed entities have a few dozen layouts: other fields, in other orders, and a class for some.
local entities, class = {}, { __index = { w = 10, h = 10 } }
for i = 1, COUNT do
  local entity = {}
  for extra = 1, is_mixed and i % 12 or 0 do
    entity["field" .. extra * (i % 5)] = extra
  end
  entity.x, entity.y = rng.float(0, 60), rng.float(0, 60)
  if is_mixed and i % 7 == 0 then
    setmetatable(entity, class)
  else
    entity.w, entity.h = 10, 10
  end
  entities[i] = entity
end

local sites, source =
  {}, [[
  local entities, offset = ...
  local found = 0
  for i = 1, #entities - offset do
    local a, b = entities[i], entities[i + offset]
    if %s then found = found + 1 end
  end
  return found
]]
for site = 1, is_mixed and SITES or 1 do
  sites[site] = load(source:format(test))
end

function update()
  for round = 1, 200 do
    assert(sites[round % #sites + 1](entities, round % 7 + 1) > 0)
  end
end
