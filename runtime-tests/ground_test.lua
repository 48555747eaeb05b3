-- Rigid bodies on seams and maps, and at very high and very low speeds.
if not physics then return pending "needs the physics feature" end
local refuses = require("support").refuses

local function run(world, frames, each)
  for _ = 1, frames do
    world:step(1 / 60)
    if each then each() end
  end
end

local SOLID = { ["#"] = { solid = true } }
local FLOORS = {
  ["separate blocks"] = function(world, friction)
    for i = 0, 299 do
      world:add({ x = i * 16, y = 96, w = 16, h = 16 }, { type = "static", friction = friction })
    end
  end,
  ["separate triangles"] = function(world, friction)
    for i = 0, 299 do
      world:add({ x = i * 16, y = 96, vertices = { 0, 0, 16, 0, 0, 16 } }, { type = "static", friction = friction })
    end
  end,
  ["a long map"] = function(world, friction)
    world:add(carom.tilemap { text = (".\n"):rep(6) .. ("#"):rep(300), legend = SOLID }, { friction = friction })
  end,
}

for name, lay in pairs(FLOORS) do
  describe("on a floor of " .. name, function()
    for _, speed in ipairs { 20, 120, 800 } do
      it("a box slides at " .. speed, function()
        local world = physics.world()
        lay(world, 0)
        local box = world:add({ x = 2, y = 84, w = 12, h = 12 }, { friction = 0, fixed_rotation = speed == 120 })
        run(world, 30)
        box.vx = speed
        run(world, 300, function() assert.near(84, box.y, 0.5) end)
        assert.near(2 + 5 * speed, box.x, speed / 40)
      end)

      it("a ball rolls at " .. speed, function()
        local world = physics.world()
        lay(world, 0.5)
        local ball = world:add { x = 8, y = 90, r = 6 }
        run(world, 30)
        ball.vx, ball.spin = speed, speed / 6
        run(world, 300, function() assert.near(90, ball.y, 0.5) end)
        assert.near(speed, ball.vx, speed / 20)
      end)
    end
  end)
end

it("a wall of separate blocks on such a floor still stops a box, and holds up a wedge", function()
  local world = physics.world()
  for i = 0, 5 do
    world:add({ x = i * 16, y = 96, w = 16, h = 16 }, { type = "static" })
    world:add({ x = 80, y = i * 16, w = 16, h = 16 }, { type = "static" })
  end
  local box = world:add({ x = 20, y = 84, w = 12, h = 12, vx = 300 }, { friction = 0 })
  run(world, 60)
  assert.near(68, box.x, 0.3)
  world:remove(box)
  local wedge = world:add({ x = 78, y = 94, vertices = { 0, 0, -30, -10, -10, -30 } }, { fixed_rotation = true })
  run(world, 200, function() wedge.vx = 50 end)
  assert.near(0, vec2.distance(wedge, vec2(80, 96)), 1.2)
end)

describe("a rigid body", function()
  it("that is a small ball rolls at two thirds of the speed that it slid at", function()
    local world = physics.world()
    world:add({ x = -1e4, y = 10, w = 1e5, h = 50 }, { type = "static", friction = 1 })
    local ball = world:add({ x = 0, y = 6, r = 4, vx = 600 }, { friction = 1 })
    run(world, 180)
    assert.near(400, ball.vx, 10)
  end)

  it("turns by its spin, however fast", function()
    for _, spin in ipairs { 60, -250, 1000 } do
      local world = physics.world { gravity = vec2() }
      local box = world:add { x = 0, y = 0, w = 10, h = 4, spin = spin }
      run(world, 60)
      assert.near(spin, box.spin, 1e-3)
      assert.near(spin, box.angle, 0.01)
    end
  end)

  it("drifts and turns on, however slowly, also along a smooth floor", function()
    local space, room = physics.world { gravity = vec2() }, physics.world()
    local rock, wheel = space:add { x = 0, y = 0, r = 5, vx = 0.2 }, space:add { x = 50, y = 0, r = 5, spin = 0.05 }
    room:add({ x = -50, y = 10, w = 100, h = 10 }, { type = "static", friction = 0 })
    local puck = room:add({ x = 0, y = 0, w = 10, h = 10, vx = 1 }, { friction = 0 })
    run(space, 600)
    run(room, 600)
    assert.near(2, rock.x, 0.01)
    assert.near(0.5, wheel.angle, 0.01)
    assert.near(10, puck.x, 0.1)
  end)

  it("on a hinge stops at limits that are turns apart", function()
    for _, motor in ipairs { 20, -20 } do
      local world = physics.world { gravity = vec2() }
      local axle, wheel = world:add({ x = 0, y = 0, r = 1 }, { type = "static" }), world:add { x = 0, y = 0, r = 9 }
      world:joint("hinge", axle, wheel, { limits = { -4, 15 }, motor = motor, max_force = 1e6 })
      run(world, 240)
      assert.near(motor > 0 and 15 or -4, wheel.angle, 0.1)
    end
  end)

  it("in a burst takes its step, unless there are too many to solve", function()
    local function burst(count)
      local world, dice = physics.world(), rng.new(1)
      for _ = 1, count do
        world:add { x = dice:float(-5, 5), y = dice:float(-5, 5), r = 4 }
      end
      return world
    end
    local few, many = burst(100), burst(2000)
    few:step(1 / 60)
    assert.is_true(#few:contacts() > 3000)
    refuses("pairs of bodies overlap", many.step, many, 1 / 60)
  end)
end)

describe("a change to a map", function()
  local map, world, boxes
  before_each(function()
    map, world, boxes = carom.tilemap { text = "....#\n.....\n#####", legend = SOLID }, physics.world(), {}
    world:add(map)
    for i = 1, 3 do
      boxes[i] = world:add { x = i * 16 - 13, y = 20, w = 10, h = 10 }
    end
    run(world, 120)
  end)

  it("begins no contact with what was already touched", function()
    for _, cell in ipairs { { 5, 1 }, { 5, 3 } } do
      map:set(cell[1], cell[2], nil)
      run(world, 5, function() assert.same({}, world:contacts()) end)
    end
  end)

  it("drops the body that lay on the tile, and no other", function()
    map:set(2, 3, nil)
    run(world, 60)
    assert.is_true(boxes[2].y > 100)
    assert.near(22, boxes[1].y, 0.2)
  end)

  it("is taken up whole after thousands of others", function()
    map:set(2, 3, nil)
    for i = 1, 5000 do
      map:set(5, 1, i % 2 == 0 and "#" or nil)
    end
    run(world, 60)
    assert.is_true(boxes[2].y > 100)
  end)
end)

it("a fast body stops at a far part of a large map", function()
  local world = physics.world { gravity = vec2() }
  world:add(carom.tilemap { text = ("."):rep(999) .. "#", legend = SOLID })
  local ball = world:add { x = 0, y = 8, r = 2, vx = 1e5 }
  run(world, 30)
  assert.near(999 * 16 - 2, ball.x, 1)
end)
