-- Three readers tell which shape a table is: the general one, a quick filter for lists, and on the web a fast path in
-- C. A table whose fields come from a function can be read only by the general one, which is the oracle here.
local dice = rng.new(1)

local LAYOUTS = { "x y", "x y r", "x y w h", "x y w h angle", "x y width height", "x y radius", "x1 y1 x2 y2" }
local FIELDS = { "x", "y", "w", "h", "r", "angle", "width", "radius", "x1", "hitbox", "vertices" }
local ODD_VALUES = { 0, -0.0, -3, 0.5, 1e99, 1e101, 1 / 0, 0 / 0, "7", true, { x = 1, y = 2, r = 3 } }

local function random_fields()
  local fields = {}
  for field in dice:pick(LAYOUTS):gmatch "%S+" do
    fields[field] = dice:int(0, 20)
  end
  if dice:chance(0.4) then fields[dice:pick(FIELDS)] = dice:pick(ODD_VALUES) end
  if dice:chance(0.1) then fields[dice:pick(FIELDS)] = nil end
  return fields
end

local PROBE = { x = 5, y = 5, w = 8, h = 8 }
local FAR_AWAY = { x = 900, y = 900, r = 1 }

local QUERIES = {
  bounds = collide.bounds,
  overlaps = function(shape) return collide.overlaps(PROBE, shape) end,
  distance = function(shape) return collide.distance(shape, PROBE) end,
  in_a_list = function(shape) return #collide.all(PROBE, { FAR_AWAY, shape, FAR_AWAY }) end,
}

local function outcome(query, shape)
  local ok, result = pcall(query, shape)
  return ok and carom.inspect(result) or "refused"
end

it("every reader takes a random table for the same shape, or refuses it", function()
  local counts = { refused = 0, accepted = 0 }
  for _ = 1, 2000 do
    local fields = random_fields()
    local inherited = setmetatable({}, { __index = fields })
    local computed = setmetatable({}, { __index = function(_, key) return fields[key] end })
    for name, query in pairs(QUERIES) do
      local expected = outcome(query, computed)
      local case = name .. " of " .. carom.inspect(fields)
      assert.equal(expected, outcome(query, fields), case)
      assert.equal(expected, outcome(query, inherited), case)
      local group = expected == "refused" and "refused" or "accepted"
      counts[group] = counts[group] + 1
    end
  end
  assert.is_true(counts.refused > 1000 and counts.accepted > 4000)
end)

-- On the web, C reads a plain table of options, and Lua one that has a metatable.
it("a sprite's random options draw the same, or are refused alike, whichever reader takes them", function()
  local image = gfx.image { text = "ab.\n.ba", palette = { a = "red", b = "blue" } }
  local names = { "angle", "scale", "scale_x", "flip_x", "flip_y", "origin", "tint", "alpha", "fill", "typo", 1 }
  local values = { 0, 2, 0.5, -1, 2 ^ 24, 2 ^ 39, 2 ^ 40, 1 / 0, 0 / 0, true, false, "center", "teal", "7", { 1, 0 } }
  local function picture(options)
    local canvas = gfx.canvas(6, 6)
    local pixels = {}
    gfx.target(canvas)
    local _, problem = pcall(gfx.sprite, image, 1, 2, options)
    gfx.target()
    for index = 0, 35 do
      pixels[index + 1] = canvas:get_pixel(index % 6, math.floor(index / 6))
    end
    return problem or table.concat(pixels, " "), problem
  end
  local refused = 0
  for _ = 1, 600 do
    local options = { [dice:pick(names)] = dice:pick(values) }
    local plain, problem = picture(options)
    assert.equal(plain, (picture(setmetatable(options, {}))), carom.inspect(options))
    refused = refused + (problem and 1 or 0)
  end
  assert.is_true(refused > 100 and refused < 500)
end)
