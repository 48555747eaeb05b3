local support = require "support"
local refuses, assert_at = support.refuses, support.assert_at

local function rect(x, y, w, h)
  return { x = x, y = y, w = w, h = h or w }
end

describe("a shape", function()
  local dot = { x = 1, y = 1 }

  it("may have its fields from a class, other names for them, or a hitbox", function()
    assert.is_true(collide.overlaps(dot, setmetatable({ x = 0, y = 0 }, { __index = { width = 2, height = 2 } })))
    assert.is_true(collide.overlaps(dot, { x = 0, y = 0, radius = 2, w = "wide" }))
    assert.same(rect(11, 22, 3, 4), collide.bounds { x = 10, y = 20, r = 9, w = 9, hitbox = rect(1, 2, 3, 4) })
  end)

  it("is refused, with the reason, if it is not quite one", function()
    refuses("collide.overlaps: argument 1 has x = nan", collide.overlaps, { x = 0 / 0, y = 0 }, dot)
    refuses("fits two shapes", collide.overlaps, { x = 0, y = 0, w = 1, h = 1, r = 1 }, dot)
    refuses("item 2 of argument 2 is half of a rect", collide.first, dot, { dot, { x = 0, y = 0, w = 1 } })
    refuses("cannot be negative", collide.bounds, { x = 0, y = 0, r = -1 })
    refuses("only named keys", collide.touches, dot, { pos = dot })
    local loop = {}
    loop[1] = loop
    refuses("does a list contain itself?", collide.all, dot, loop)
  end)

  it("is never tested against itself, and a small one inside a large one overlaps it", function()
    local big = { vertices = { { 0, 0 }, { 99, 0 }, { 0, 99 } } }
    assert.same({ big }, collide.all(dot, { dot, { big } }))
    assert.is_false(collide.touches(big, big))
  end)
end)

for _, kind in ipairs { "list", "world" } do
  describe("with a " .. kind, function()
    local near, far, behind, items
    local function is_far(item) return item == far end
    before_each(function()
      far, near, behind = rect(50, -5, 10), { x = 20, y = 0, r = 5 }, rect(-30, -5, 10)
      items = kind == "world" and collide.world { far, { near, behind } } or { far, near, behind }
    end)

    it("first and all go by its order, and filters pass over items", function()
      local beam = rect(0, -1, 99, 2)
      assert.equal(far, collide.first(beam, items))
      assert.same({ far, near }, collide.all(beam, items))
      assert.equal(near, collide.first(beam, items, function(item) return collide.overlaps(item, near) or item.r end))
    end)

    it("closest and distance find the nearest that counts", function()
      assert.same(
        { item = near, point = vec2(15, 0), normal = vec2(-1, 0), distance = 15 },
        collide.closest(vec2(), items)
      )
      assert.equal(50, collide.distance(vec2(), items, is_far))
      assert.equal(math.huge, collide.distance(vec2(), items, function() end))
    end)

    it("rays go nearest first, as far as their range", function()
      local hits = collide.raycast_all(vec2(), 0, items, 100)
      assert.same({ near, 0.15, far, 50 }, { hits[1].item, hits[1].t, hits[2].item, hits[2].distance })
      assert.is_nil(collide.raycast(vec2(), vec2(9, 0), items, 14))
      assert.is_nil(collide.raycast(vec2(), vec2(), items))
      assert.equal(far, collide.raycast(near, 0, items).item)
      assert.equal(50, collide.raycast(vec2(0, -5), 0, items, nil, is_far).distance)
    end)

    it("sees is blocked only by what lies between", function()
      assert.same({ true, false }, { collide.sees(near, far, items), collide.sees(behind, far, items) })
      assert.is_true(collide.sees(behind, far, items, is_far))
    end)

    it("a view ends at what blocks it", function()
      local view = collide.view(vec2(), 0, 1, 100, items)
      assert.is_true(collide.touches(vec2(14, 0), view) and collide.touches(vec2(60, 60), view))
      assert.is_false(
        collide.touches(vec2(30, 0), view) or collide.touches(vec2(-5, 0), view) or collide.touches(vec2(72, 72), view)
      )
    end)

    it("a tracker tells each overlap's start and end once", function()
      local tracker, body = collide.tracker(), rect(18, 0, 1)
      assert.same({ { near }, {} }, { tracker:update(body, items) })
      assert.same({ {}, {} }, { tracker:update(body, items) })
      body.x = 55
      assert.same({ { far }, { near } }, { tracker:update(body, items) })
    end)

    it("a moved item is found where it now is", function()
      collide.move(near, 0, 100, items)
      collide.separate(rect(45, -5, 10), items, 0)
      assert.same({ near, far }, { collide.first(vec2(20, 100), items), collide.first(vec2(64, 0), items) })
    end)

    it("a response function is asked once for each item reached, and may remove it", function()
      local asked, body = {}, { x = 0, y = 0, r = 1, vx = 10, vy = 0 }
      local hits = collide.move(body, 200, 0, items, function(item)
        asked[#asked + 1] = item
        if kind == "world" then items:remove(item) end
        return item == near and "cross" or item == far and "bounce" or nil
      end)
      assert.same({ near, far, behind }, asked)
      assert.same({ 2, near, far, far }, { #hits, hits[1].item, hits[2].item, hits.right })
      assert.same({ -102, -10 }, { body.x, body.vx })
    end)
  end)
end

describe("pairs", function()
  local a, b, c = rect(0, 0, 10), rect(5, 0, 10), rect(8, 0, 10)
  local function pairs_of(...)
    local names, found = { [a] = "a", [b] = "b", [c] = "c" }, {}
    for first, second in collide.pairs(...) do
      found[#found + 1] = names[first] .. names[second]
    end
    return table.concat(found, " ")
  end

  it("come once each, in the order of a double loop", function()
    assert.equal("ca cb ab", pairs_of { c, a, b })
    assert.equal("ac ab bc", pairs_of({ a, b }, { c, b, a }))
    assert.equal("ac bc", pairs_of(collide.world { a, b, c }, nil, function(_, second) return second == c end))
  end)

  it("are all found before the loop may remove any", function()
    local world, count = collide.world { a, b, c }, 0
    for first, second in collide.pairs(world) do
      count = count + 1
      world:remove(first)
      world:remove(second)
    end
    assert.same({ 3, 0, {} }, { count, world:count(), world:items() })
  end)
end)

describe("pushing apart", function()
  it("shares the push, and parts concentric circles along x", function()
    local a, b = { x = 0, y = 0, r = 5 }, { x = 0, y = 0, r = 5 }
    assert.equal(10, collide.separate(a, b, 0.5).depth)
    assert.same({ 5, -5, 0 }, { a.x, b.x, a.y })
    b.x = 1
    collide.separate_all { a, b }
    assert.same({ 8, -2 }, { a.x, b.x })
  end)

  it("clears a corner in one call, and moves a segment by its ends", function()
    local stick = { x1 = -1, y1 = -2, x2 = 5, y2 = 5 }
    collide.separate(stick, { rect(-50, -10, 100, 10), rect(-10, -50, 10, 100) })
    assert_at(0, 0, vec2(stick.x1, stick.y1), 1e-5)
    assert.is_nil(stick.x)
  end)

  it("keep_inside names the side, and turns only an outward speed", function()
    local ball = { x = 101, y = 50, r = 2, vx = 7, vy = 3 }
    assert.equal("right", collide.keep_inside(ball, rect(0, 0, 100), "bounce"))
    assert.same({ x = 98, y = 50, r = 2, vx = -7, vy = 3 }, ball)
    ball.y = -9
    assert.equal("top", collide.keep_inside(ball, rect(0, 0, 100)))
    assert.same({ 2, 3 }, { ball.y, ball.vy })
    assert.is_nil(collide.keep_inside(ball, rect(0, 0, 100)))
  end)
end)

describe("move", function()
  local floor = { rect(-20, 10, 20), rect(0, 10, 20) }

  it("rests a tip on the seam between two tiles", function()
    local diamond = { x = 0, y = 0, vertices = { 0, -5, 5, 0, 0, 5, -5, 0 } }
    assert.is_not_nil(collide.move(diamond, 0, 20, floor).ground)
    assert_at(0, 5, diamond)
  end)

  it("does not let a point into a concave body along a cut", function()
    local notch = { x = 0, y = 0, vertices = { 0, -10, 10, -10, 10, 10, -10, 10, -10, 0, 0, 0 } }
    collide.move(notch, 50, 0, { x = 20, y = 0 }, "stop")
    assert_at(10, 0, notch)
  end)

  it("passes up through a platform and lands on it", function()
    local body = rect(0, 40, 4)
    assert.equal(0, #collide.move(body, 0, -60, floor, "platform"))
    assert.equal(floor[2], collide.move(body, 0, 1e5, floor, "platform").ground)
    assert.equal(6, body.y)
  end)

  it("changes nothing when it is refused", function()
    local body = rect(0, 0, 4)
    refuses('did you mean "bounce"', collide.move, body, 0, 20, floor, "bonuce")
    refuses("the response must be one of", collide.move, body, 0, 20, floor, function() return true end)
    assert.same(rect(0, 0, 4), body)
  end)

  it("carries riders, pushes what is in the way, and tells what it crushed", function()
    local lift, rider, victim, bystander = rect(0, 0, 20, 4), rect(2, -4, 4), rect(22, 0, 4), rect(2, -9, 4)
    local world = collide.world { lift, rider, victim, bystander, rect(30, -1, 5, 9) }
    assert.same({}, collide.carry(lift, 5, 0, { rider, victim, bystander }, world))
    assert.same({ 5, 7, 25, 2 }, { lift.x, rider.x, victim.x, bystander.x })
    assert.equal(rider, collide.first(vec2(10, -2), world))
    assert.same({ victim }, collide.carry(lift, 5, 0, { rider, victim }, world))
  end)
end)

describe("a move whose hits are not always read", function()
  local wall = rect(10, -50, 10, 100)
  local world = collide.world { wall }

  for _, call in ipairs { "move", "walk" } do
    for kind, target in pairs { list = { wall, rect(90, 0, 1) }, world = world } do
      it(("gives them to each caller of %s that takes them, against a %s"):format(call, kind), function()
        local move = collide[call]
        local function tail_call(body) return move(body, 9, 0, target) end
        -- The JIT compiles this function by itself before it compiles the loops that call it.
        for _ = 1, 300 do
          assert.equal(wall, select(2, pcall(tail_call, rect(0, 0, 4))).right)
          pcall(function() tail_call(rect(0, 0, 4)) end)
        end
        for round = 1, 600 do
          local body = { x = 0, y = 0, w = 4, h = 4, vx = 5 }
          if round % 3 == 0 then
            move(body, 9, 0, target)
          elseif round % 3 == 1 then
            tail_call(body)
          elseif tail_call(body)[1].item ~= wall then
            error("the wrong hit in round " .. round)
          end
          if body.x ~= 6 or body.vx ~= 0 then error("the wrong end in round " .. round) end
        end
      end)
    end
  end

  -- A hit makes a table for its tile, which the map keeps. That has to happen in the same frames on every run.
  it("leaves a map in the same state, compiled or not", function()
    local game = sim.source([[
      local map = carom.tilemap { text = ("#"):rep(400), legend = { ["#"] = { solid = true } } }
      local function fall(x) return collide.move({ x = x * 16 + 4, y = -9, w = 4, h = 4 }, 0, 9, { map }) end
      function update()
        for x = 0, 199 do fall(x) end
        ground = fall(200 + carom.frame()).ground
      end]], { sync_test = true })
    game:step(20)
    assert.equal(220, game:get "ground.column")
  end)
end)

describe("measures", function()
  it("are rects and points", function()
    assert.same(rect(5, 6, 5, 4), collide.overlap_rect(rect(0, 0, 10), rect(5, 6, 10)))
    assert.is_nil(collide.overlap_rect(rect(0, 0, 10), rect(10, 0, 10)))
    assert_at(2, 1, collide.center { vertices = { 0, 0, 6, 0, 0, 3 } })
    assert.same(
      { vec2(5, 0), 0.5 },
      { collide.intersection({ x1 = 0, y1 = 0, x2 = 10, y2 = 0 }, { x1 = 5, y1 = 0, x2 = 30, y2 = 0 }) }
    )
  end)
end)

describe("collide3", function()
  it("hits the nearest solid that counts, from either side", function()
    local ball, wall = { x = 0, y = 0, z = 5, r = 1 }, { vertices = { { -9, -9, 8 }, { 9, -9, 8 }, { 0, 9, 8 } } }
    local hit = collide3.raycast(vec3(), vec3(0, 0, 1), { wall, { ball } }, 16)
    assert.same({ item = ball, point = vec3(0, 0, 4), normal = vec3(0, 0, -1), distance = 4, t = 0.25 }, hit)
    assert.equal(wall, collide3.raycast(ball, vec3(0, 0, 1), { ball, wall }).item)
    assert.same(vec3(0, 0, 1), collide3.raycast(vec3(0, 0, 20), vec3(0, 0, -1), wall).normal)
    refuses("only spheres and boxes", collide3.overlaps, ball, wall)
    refuses("each index must be a whole number from 1 to 3", collide3.mesh, wall.vertices, { 0, 1, 2 })
  end)
end)

describe("a long list", function()
  it("gives what the same items give in a nested one", function()
    local dice, list = rng.new(1), {}
    for i = 1, 300 do
      local x, y, size = dice:int(0, 60), dice:int(0, 60), dice:int(0, 6)
      list[i] = ({
        { x = x, y = y, w = size, h = 3 },
        { x = x, y = y, r = size },
        { x = x, y = y, w = 20, h = 1, angle = 1.5 },
        { x = x, y = y, w = 1, h = 1, hitbox = { x = 9, y = 9, r = 3 } },
        { x = x, y = y, r = size, x1 = 0, y1 = x, x2 = y, y2 = 0 },
      })[i % 5 + 1]
    end
    for _ = 1, 200 do
      local shape = dice:chance(0.5) and list[dice:int(1, 300)] or { x = dice:int(0, 60), y = dice:int(0, 60), r = 1 }
      for _, query in ipairs { collide.all, collide.first, collide.touches, collide.contact } do
        assert.same(query(shape, { list }), query(shape, list))
      end
    end
  end)

  it("still has a wrong item refused, however far away that is", function()
    local wrongs = { { w = -1, h = 1 }, { r = 1, w = 1, h = 1 }, { r = 1 / 0 }, { r = 1, x = 0 / 0 }, { w = 1 } }
    for _, wrong in ipairs(wrongs) do
      local list = {}
      for i = 1, 40 do
        list[i] = { x = i, y = 0, r = 1 }
      end
      wrong.x, wrong.y, list[30] = wrong.x or 900, 900, wrong
      assert.error_matches(function() collide.all(vec2(), list) end, "item 30 of argument 2")
    end
  end)
end)

it("a filter is asked about each item once, nearest first, however far the one that counts", function()
  local list = {}
  for gap = 16, 4096, 16 do
    table.insert(list, 1, { x = gap, y = -1, w = 2, h = 2 })
  end
  for _, target in ipairs { list, collide.world(list) } do
    for _, gap in ipairs { 16, 32, 48, 128, 144, 512, 528, 2048, 2064, 4096, math.huge } do
      local asked = 0
      local function counts(item)
        asked = asked + 1
        assert.equal(16 * asked, item.x)
        return item.x >= gap
      end
      assert.equal(gap, collide.distance(vec2(), target, counts))
      assert.equal(math.min(gap / 16, #list), asked)
    end
  end
end)
