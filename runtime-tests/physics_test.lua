if not physics then return pending("needs the physics feature") end

local support = require "support"
local refuses, assert_at = support.refuses, support.assert_at

local STATIC, WEIGHTLESS = { type = "static" }, { gravity = vec2() }

local function run(world, seconds, each_step)
  for step = 1, seconds * 60 do
    world:step(1 / 60)
    if each_step then each_step(step / 60) end
  end
end

local function with_floor()
  local world = physics.world { gravity = vec2(0, 600) }
  return world, world:add({ x = -1000, y = 0, w = 2000, h = 50 }, STATIC)
end

describe("mechanics", function()
  it("a body falls g t² / 2", function()
    local world = physics.world { gravity = vec2(0, 600) }
    local ball = world:add { x = 0, y = 0, r = 5 }
    run(world, 1)
    assert.near(300, ball.y, 2)
    assert.near(600, ball.vy, 0.01)
  end)

  it("a ball bounces to the square of its bounce", function()
    local world, highest = with_floor(), 0
    local ball = world:add({ x = 0, y = -205, r = 5 }, { bounce = 0.8 })
    run(world, 2, function(time) highest = time > 1 and math.max(highest, -ball.y - 5) or 0 end)
    assert.near(200 * 0.64, highest, 8)
  end)

  it("a collision keeps momentum, and reports its point, normal and impulse", function()
    local world, contacts = physics.world(WEIGHTLESS), {}
    local light = world:add({ x = 0, y = 0, r = 10, vx = 120 }, { bounce = 1 })
    local heavy = world:add({ x = 61, y = 0, r = 10 }, { bounce = 1, density = 3 })
    run(world, 1, function() table.move(world:contacts(), 1, #world:contacts(), #contacts + 1, contacts) end)
    assert.near(120, light.vx + 3 * heavy.vx, 0.01)
    assert.near(-60, light.vx, 1)
    assert.same({ 1, light, heavy }, { #contacts, contacts[1].a, contacts[1].b })
    assert_at(51, 0, contacts[1].point, 2)
    assert_at(-1, 0, contacts[1].normal, 1e-4)
    assert.near(180, contacts[1].impulse / (math.pi * 100), 3)
  end)

  it("a pendulum swings in 2 pi sqrt(L / g)", function()
    for _, kind in ipairs { "hinge", "rope" } do
      local world, crossings, side = physics.world(), {}, 1
      local pivot, bob =
        world:add({ x = 0, y = 0 }, STATIC), world:add { x = 150 * math.sin(0.1), y = 150 * math.cos(0.1), r = 3 }
      world:joint(kind, pivot, bob)
      run(world, 14, function(time)
        if bob.x * side < 0 then
          side, crossings[#crossings + 1] = -side, time
        end
      end)
      assert.near(math.pi, (crossings[9] - crossings[1]) / 4, 0.02)
    end
  end)

  it("a box slides once the slope passes atan(friction)", function()
    for _, case in ipairs { { -0.03, false }, { 0.03, true } } do
      local world, angle = physics.world(), math.atan(0.4) + case[1]
      world:add({ x = -500, y = -10, w = 1000, h = 20, angle = angle }, { type = "static", friction = 0.4 })
      local place = vec2(0, -20):rotate(angle)
      local box = world:add({ x = place.x - 20, y = place.y - 10, w = 40, h = 20, angle = angle }, { friction = 0.4 })
      run(world, 2)
      assert.equal(case[2], vec2.distance(place, collide.center(box)) > 3)
    end
  end)

  it("a pyramid of 20 rows stands for a minute, and sleeps", function()
    local world, top = with_floor(), nil
    for row = 0, 19 do
      for column = 0, 19 - row do
        top = world:add { x = column * 17 + row * 8.5, y = -16 - row * 16, w = 16, h = 16 }
      end
    end
    run(world, 60)
    assert_at(161.5, -320, top, 3)
    assert.is_true(world:sleeping(top))
  end)
end)

describe("a body", function()
  it("of any shape comes to rest where collide has it, on a map too", function()
    local world = physics.world()
    local map = world:add(carom.tilemap { size = 50, text = ".\n##########", legend = { ["#"] = { solid = true } } })
    local bodies = {
      { x = 40, y = 0, w = 20, h = 10, angle = 0.6 },
      { x1 = 100, y1 = 0, x2 = 130, y2 = 15, r = 5 },
      { x = 220, y = 0, angle = 0.3, vertices = { 0, 0, 40, 0, 40, 20, 30, 20, 30, 8, 10, 8, 10, 20, 0, 20 } },
      { x = 350, y = 0, angle = 9, hitbox = { x = -5, y = -20, w = 10, h = 20 } },
    }
    for _, body in ipairs(bodies) do
      world:add(body)
    end
    run(world, 3)
    for _, body in ipairs(bodies) do
      local bounds = collide.bounds(body)
      assert.near(50, bounds.y + bounds.h, 0.3)
    end
    assert.equal(bodies[1], collide.raycast(vec2(collide.center(bodies[1]).x, -99), vec2(0, 1), world).item)
    map:set(8, 2, nil)
    map:set(7, 2, nil)
    run(world, 1)
    assert.is_true(bodies[4].y > 200 and bodies[4].angle == 9)
  end)

  it("takes up what the script changed, and impulses and forces", function()
    local world = physics.world(WEIGHTLESS)
    local box = world:add { x = 0, y = 0, w = 10, h = 10 }
    box.x, box.vy = 100, 30
    world:impulse(box, vec2(1000, 0))
    run(world, 1, function() world:force(box, vec2(0, -600)) end)
    assert_at(110, 27.1, box, 0.1)
    world:impulse(box, vec2(0, 100), box + vec2(10, 5))
    assert.near(100 * 5 / (100 * 200 / 12), box.spin, 1e-3)
  end)

  it("that is a sensor reports and does not block; one that is a bullet does not tunnel", function()
    local world, sensed = physics.world(WEIGHTLESS), 0
    world:add({ x = 20, y = -50, w = 30, h = 20 }, { type = "static", sensor = true })
    local ghost, plank =
      world:add { x = 0, y = -40, r = 2, vx = 100 }, world:add({ x = 500, y = -9, w = 2, h = 18 }, { density = 99 })
    local bullet = world:add({ x = 0, y = 0, r = 1, vx = 20000 }, { bullet = true })
    run(world, 1, function()
      sensed = sensed + #table.remove_if(world:contacts(), function(it) return not it.sensor end)
    end)
    assert.near(100, ghost.x, 0.01)
    assert.is_true(sensed == 1 and bullet.x < plank.x)
  end)

  it("is refused with the reason", function()
    local world, floor = with_floor()
    local box = world:add { x = 0, y = -9, w = 5, h = 5 }
    refuses("has no area", world.add, world, { x = 0, y = 0 })
    refuses('did you mean "friction"', world.add, world, { x = 0, y = 0, r = 1 }, { fricton = 1 })
    box.vx = 0 / 0
    refuses("vx = nan", world.step, world, 0.1)
    world:remove(box)
    refuses("it was removed", world.joint, world, "weld", floor, box)
  end)
end)

describe("a joint", function()
  local function hang(kind, options)
    local world = physics.world()
    local box = { x = 20, y = -5, w = 10, h = 10 }
    local joint = world:joint(kind, world:add({ x = 0, y = 0 }, STATIC), world:add(box), options)
    run(world, 3)
    return box, joint, world
  end

  it("that is a weld holds until it is removed", function()
    local box, joint, world = hang("weld")
    assert_at(20, -5, box, 0.5)
    joint:remove()
    run(world, 1)
    assert.is_true(box.y > 250)
  end)

  it(
    "that is a slider goes along its axis to its limit",
    function() assert_at(50, 35, hang("slider", { axis = vec2(3, 4), limits = { 0, 50 } }), 0.5) end
  )

  it(
    "that is a spring stretches by the weight over its stiffness",
    function()
      assert.near(
        25 + 100 * 600 / 3000,
        collide.center((hang("spring", { stiffness = 3000, damping = 900 }))):length(),
        6
      )
    end
  )

  it("that is a hinge is turned by its motor", function() assert.near(6, hang("hinge", { motor = 2 }).angle, 0.1) end)
end)

describe("a world", function()
  local TEXT = [[
    world = physics.world { gravity = vec2(0, 600) }
    local pivot = world:add({ x = 0, y = 0 }, { type = "static" })
    bob = world:add({ x = 50, y = 0, r = 5 }, { density = 1 })
    world:joint("rope", pivot, bob)
    function update(dt) world:step(dt) end -- note]]

  it("goes on through a save and a rewind as if there were none", function()
    local twin, game, save = support.play(40, TEXT), support.play(20, TEXT)
    save("note", "changed")
    game:step(30)
    game:rewind(10)
    assert.same(twin:get("bob"), game:get("bob"))
  end)

  it("stops what falls forever at its edge, and goes on", function()
    local world = physics.world { gravity = vec2(0, 1e6) }
    local fallen = {
      world:add({ x = 0, y = 0, r = 8 }, { bullet = true }),
      world:add { x = 0, y = 100, r = 8 },
      world:add { x = 0, y = 200, w = 8, h = 48, spin = 1 },
    }
    for _ = 1, 70000 do
      world:step(1 / 60)
    end
    for _, body in ipairs(fallen) do
      assert.near(9e8, body.y, 100)
      assert.equal(0, body.vy)
    end
  end)

  it("takes an edit's gravity, materials, bodies and joints", function()
    local game, save = support.play(20, TEXT)
    save("density = 1", "density = 2")
    save("function update", "extra = world:add { x = 900, y = 0, r = 1 } function update")
    game:step(60)
    assert.near(50 * math.pi, game:get("world:mass(bob)"), 0.01)
    assert.near(300, game:get("extra.y"), 2)
    assert.is_true(game:get("vec2.length(bob)") < 51)
    save('world:joint("rope", pivot, bob)', "")
    save("0, 600", "0, -6000")
    game:step(30)
    assert.is_true(game:get("bob.y") < -500)
  end)
end)
