local support = require "support"
local refuses, assert_at = support.refuses, support.assert_at

describe("vectors", function()
  it("have operators that take plain tables and numbers", function()
    assert.equal(vec2(7, 10), (vec2(1, 2) + { x = 3, y = 4 }) * 2 - vec2(2, 4) / 2)
    assert.equal(vec3(-2, -4, -6), -(2 * vec3(1, 2, 3)))
    assert.equal("(1.5, -2)", tostring(vec2(1.5, -2)))
    refuses("vec2 +: each side must be a table with x and y, not 1", function() return vec2() + 1 end)
  end)

  it("turn clockwise on the screen", function()
    assert_at(0, 2, vec2(2, 0):rotate(math.pi / 2))
    assert.same({ vec2(0, 2), 4 }, { vec2(2, 0):perp(), vec2(2, 0):cross(vec2(0, 2)) })
    assert.equal(vec3(0, 0, 1), vec3(1, 0, 0):cross(vec3(0, 1, 0)))
  end)

  it("approach without passing, and keep within a limit", function()
    assert_at(3, 4, vec2.approach(vec2(), vec2(6, 8), 5))
    assert.equal(vec2(6, 8), vec2.approach(vec2(), vec2(6, 8), 50))
    assert.equal(vec3(0, 0, 2), vec3(0, 0, 9):limit(2))
    assert.near(5e200, vec2(3e200, 4e200):length(), 1e186)
  end)

  it("aim past the eye itself, in two dimensions and three", function()
    local eye, ahead = vec3(), vec3(1, 0, 9)
    assert.equal(ahead, (vec3.aim(eye, vec3(0, 0, 1), { eye, vec3(3, 0, 3), ahead })))
    assert.is_nil(vec2.aim(eye, math.pi, { eye, ahead }, 1))
  end)
end)

describe("math", function()
  it(
    "rounds halves up, to steps",
    function()
      assert.same(
        { 3, -2, 0.3, 10, 0 },
        { math.round(2.5), math.round(-2.5), math.round(0.27, 0.1), math.round(7.5, 5), math.round(0.5 - 2 ^ -54) }
      )
    end
  )

  it(
    "damps the same in one step as in two",
    function() assert.near(10 - 10 / math.exp(1), math.damp(math.damp(0, 10, 2, 0.25), 10, 2, 0.25), 1e-12) end
  )

  it("turns the short way", function()
    assert.equal(math.pi, math.angle_diff(math.pi, 0))
    assert.near(-0.1, math.approach_angle(0, 6, 0.1), 1e-12)
  end)

  it("eases from 0 to 1 by every curve", function()
    for family in ("quad cubic sine expo back elastic bounce"):gmatch("%a+") do
      for _, way in ipairs { "in_", "out_", "in_out_" } do
        assert.same({ 0, 1 }, { math.ease(way .. family, 0), math.ease(way .. family, 1) })
      end
      assert.near(1 - math.ease("in_" .. family, 0.3), math.ease("out_" .. family, 0.7), 1e-12)
    end
    assert.equal(0.125, math.ease("in_cubic", 0.5))
    refuses('did you mean "out_quad"', math.ease, "outquad", 0)
  end)

  it("removes from a list in order, or not at all", function()
    local list = { 1, 2, 3, 4, 5 }
    assert.has_error(function()
      table.remove_if(list, function(n) return assert(n < 4) end)
    end)
    assert.same({ 1, 3, 5 }, table.remove_if(list, function(n) return n % 2 == 0 end))
  end)
end)

describe("rng", function()
  it("is the game's own generator, with a dot or a colon", function()
    local twin = rng.new("word")
    rng:seed("word")
    assert.same({ twin:int(1, 99), twin:float(), twin:float(2, 5) }, { rng.int(1, 99), math.random(), rng:float(2, 5) })
    assert.equal(twin:clone():normal(), rng.normal())
  end)

  it("follows its weights and its bell curve", function()
    local dice, counts, sum, squares = rng.new(1), { a = 0, b = 0, c = 0 }, 0, 0
    for _ = 1, 20000 do
      local name, sample = dice:weighted({ "a", "b", "c" }, { 1, 0, 3 }), dice:normal(5, 2)
      counts[name], sum, squares = counts[name] + 1, sum + sample, squares + (sample - 5) ^ 2
    end
    assert.equal(0, counts.b)
    assert.near(5000, counts.a, 200)
    assert.near(5, sum / 20000, 0.05)
    assert.near(4, squares / 20000, 0.15)
  end)

  it("has a state that a save keeps", function()
    local dice, other = rng.new(3, "splitmix32"), rng.new(4)
    carom.save("dice", dice:state())
    other:set_state(carom.load("dice"))
    assert.equal(dice:direction(), other:direction())
  end)

  it("refuses an empty range, and a dot for a colon", function()
    refuses("no whole number from lo (2) to hi (1)", rng.int, 2, 1)
    refuses("must be called on a generator with a colon", rng.new(1).int, 1, 6)
    assert.is_nil(rng.pick {})
  end)
end)
