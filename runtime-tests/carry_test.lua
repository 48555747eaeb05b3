-- Lifts, one-way slopes and heaps.
local function box(x, y, w, h) return { x = x, y = y, w = w, h = h } end

describe("collide.carry", function()
  it("moves a stack and its neighbours as one, in any direction and any order", function()
    local dice = rng.new(1)
    for _ = 1, 300 do
      local lift, bodies = box(0, 100, 64, 8), { box(10, 84, 16, 16), box(26, 84, 16, 16), box(42, 60, 8, 40) }
      table.move({ box(14, 72, 8, 12), box(22, 76, 20, 8), { x = 18, y = 68, r = 4 } }, 1, 3, 4, bodies)
      local before = {}
      for _, body in ipairs(dice:shuffle(bodies)) do
        before[body] = vec2(body.x, body.y)
      end
      local step = vec2(dice:int(-1, 1), dice:int(-1, 1)) * dice:float(0.1, 30)
      local target = dice:chance(0.5) and collide.world { lift, bodies } or bodies
      assert.same({}, collide.carry(lift, step.x, step.y, target, dice:chance(0.8) and target or nil))
      for _, body in ipairs(bodies) do
        assert.near(0, vec2.distance(before[body] + step, body), 1e-9)
      end
    end
  end)

  it("stops a row of riders at a wall, with what stands on them", function()
    local lift, wall = box(0, 100, 64, 8), box(43, 0, 8, 99)
    local back, front, hero = box(10, 84, 16, 16), box(26, 84, 16, 16), box(14, 72, 8, 12)
    local bodies = { back, hero, front }
    assert.same({}, collide.carry(lift, 5, 0, bodies, { wall, bodies }))
    assert.same({ 11, 27, 15 }, { back.x, front.x, hero.x })
  end)

  it("crushes the top of a stack against a ceiling", function()
    local lift, crate, hero = box(0, 100, 64, 8), box(10, 84, 16, 16), box(14, 72, 8, 12)
    local crushed = collide.carry(lift, 0, -3, { crate, hero }, { box(0, 61, 64, 10), crate, hero })
    assert.same({ 1, true, 71 }, { #crushed, crushed[1] == hero, hero.y })
  end)

  it("takes along what stands on a body that it pushes", function()
    local ram, crate, hero = box(0, 90, 8, 8), box(10, 84, 16, 16), box(14, 72, 8, 12)
    collide.carry(ram, 5, 0, { hero, crate }, { hero, crate })
    assert.same({ 13, 17 }, { crate.x, hero.x })
  end)
end)

describe("a one-way slope", function()
  local function climb(body, level, step, frames, fall)
    collide.move(body, 0, 200, level, "stop")
    for _ = 1, frames do
      collide.move(body, step, fall or 0, level, "platform")
    end
    return body
  end
  local FLAT = box(-64, 0, 64, 8)

  it("takes a box or a circle from the flat, whatever its step", function()
    for _, slope in ipairs { { x1 = 0, y1 = 0, x2 = 160, y2 = -80 }, { vertices = { 0, 0, 160, -80, 160, 0 } } } do
      for k = 0, 49 do
        local step = 0.5 + k * 0.05
        for _, body in ipairs { box(-30, -90, 8, 12), { x = -30, y = -90, r = 6 } } do
          climb(body, { FLAT, slope }, step, math.floor(100 / step), 0.1)
          assert.is_true(body.y < -20 and collide.touches(body, slope) and not collide.overlaps(body, slope))
        end
      end
    end
  end)

  it("is the same in many pieces as in one", function()
    local one, many = { { x1 = 0, y1 = 0, x2 = 160, y2 = -80 } }, {}
    for i = 0, 9 do
      many[i + 1] = { x1 = 16 * i, y1 = -8 * i, x2 = 16 * i + 16, y2 = -8 * i - 8 }
    end
    local function ball() return { x = 8, y = -90, r = 6 } end
    for _, make in ipairs { ball, function() return box(4, -90, 8, 12) end } do
      assert.near(climb(make(), one, 2, 60).y, climb(make(), many, 2, 60).y, 1e-6)
    end
  end)

  it("lets a body through from below", function()
    local body = box(60, 0, 8, 12)
    assert.equal(0, #collide.move(body, 0, -100, { x1 = 0, y1 = 0, x2 = 160, y2 = -80 }, "platform"))
  end)
end)

describe("a heap of bodies", function()
  for name, response in pairs { ["one response"] = "slide", ["a function"] = function() return "slide" end } do
    it("lets the first out by the shortest way, with " .. name, function()
      local wave = {}
      for i = 1, 300 do
        wave[i] = box(100, 100, 12, 12)
      end
      for _, enemy in ipairs(wave) do
        collide.move(enemy, 0, 0, wave, response)
      end
      for i = 1, 4 do
        assert.equal(12, vec2.distance(wave[i], vec2(100, 100)))
        assert.is_false(collide.overlaps(wave[i], wave))
      end
    end)
  end
end)
