-- collide.walk, searched over seeded ground for each kind of body.
local BODIES = {
  box = function(x, y) return { x = x - 4, y = y - 12, w = 8, h = 12 } end,
  circle = function(x, y) return { x = x, y = y - 5, r = 5 } end,
  capsule = function(x, y) return { x = x, y = y, hitbox = { x1 = 0, y1 = -12, x2 = 0, y2 = -4, r = 4 } } end,
}

local function tick(body, speed, level, options)
  body.vx, body.vy = speed, (body.vy or 0) + 800 / 60
  return collide.walk(body, body.vx / 60, body.vy / 60, level, options)
end

local function land(body, level)
  for _ = 1, 90 do
    if tick(body, 0, level).ground then return end
  end
  error("it never landed")
end

-- Pieces of ground from x = 0 to past 400, none steeper than 45 degrees. The first and the last are flat.
local function hills(dice, is_one_way)
  local level, x, y = {}, 0, 200
  while x < 440 do
    local width = (x == 0 or x > 370) and 60 or dice:int(10, 40)
    local rise = width == 60 and 0 or dice:pick { 0, 1, -1, dice:float(-1, 1) } * width
    local floor = is_one_way and { y + rise + 3, y + 3 } or { 900, 900 }
    level[#level + 1] = { vertices = { x, y, x + width, y + rise, x + width, floor[1], x, floor[2] } }
    x, y = x + width, y + rise
  end
  return level
end

it("a box whose corner is on a peak follows the far side down", function()
  local peak, body = { vertices = { -20, 10, 0, 0, 20, 10 } }, { x = 0, y = -12, w = 8, h = 12 }
  assert.equal(peak, collide.walk(body, 2, 0.1, peak).ground)
  assert.near(-11, body.y, 1e-6)
end)

for name, new_body in pairs(BODIES) do
  for _, response in ipairs { "slide", "platform" } do
    it(("a %s covers all of dx over hills that %s, and stands still on them"):format(name, response), function()
      for seed = 1, 25 do
        local dice, options = rng.new(seed), { response = response }
        local level, body, speed = hills(dice, response == "platform"), new_body(20, 199), dice:float(40, 110)
        land(body, level)
        for _, direction in ipairs { 1, -1 } do
          for _ = 1, 360 / speed * 60 do
            local x, y, pace = body.x, body.y, dice:chance(0.1) and 0 or direction * speed
            if body.x < 15 and pace < 0 then break end
            local place = ("seed %d, x = %.2f"):format(seed, x)
            assert.is_truthy(tick(body, pace, level, options).ground, place)
            assert.near(x + pace / 60, body.x, 1e-6, place)
            assert.is_true(body.vx == pace and body.vy == 0, place)
            assert.is_true(pace ~= 0 or math.abs(body.y - y) < 1e-6, place)
            assert.is_false(response == "slide" and collide.overlaps(body, level), place)
          end
        end
      end
    end)
  end

  it("a " .. name .. " climbs stairs of at most `step`, and no higher wall", function()
    for seed = 1, 25 do
      local dice, level, top = rng.new(seed), { { x = -50, y = 200, w = 500, h = 9 } }, 200
      for i = 1, 5 do
        top = top - dice:pick { 6, dice:float(0.5, 6) }
        level[i + 1] = { x = 20 + i * 25, y = top, w = 300, h = 200 - top }
      end
      table.insert(level, { x = 200, y = top - 9, w = 50, h = 9 })
      local body, speed = new_body(20, 199), dice:float(50, 200)
      land(body, level)
      for _ = 1, 260 do
        tick(body, speed, level, { step = 6 })
        assert.is_false(collide.overlaps(body, level), seed)
      end
      local bounds = collide.bounds(body)
      assert.near(200, bounds.x + bounds.w, 1e-6, seed)
      assert.near(top, bounds.y + bounds.h, 1e-6, seed)
      assert.equal(0, body.vx)
    end
  end)

  it("a " .. name .. " stays on a lift, and slides off what is too steep", function()
    for seed = 1, 25 do
      local dice, lift, body = rng.new(seed), { x = -200, y = 200, w = 400, h = 6 }, new_body(0, 199)
      land(body, lift)
      for _ = 1, 60 do
        collide.carry(lift, dice:float(-3, 3), dice:float(-3, 3), body, {})
        assert.equal(lift, tick(body, dice:float(-90, 90), lift).ground, seed)
      end
      local top = 200 - dice:float(55, 150)
      local cliff = { { vertices = { 0, 200, 50, top, 50, 200 } }, { x = -900, y = 200, w = 990, h = 9 } }
      body = new_body(30, 20)
      for _ = 1, 200 do
        tick(body, body.y > 150 and 80 or 0, cliff)
      end
      local bounds = collide.bounds(body)
      assert.near(200, bounds.y + bounds.h, 1e-6, seed)
    end
  end)
end
