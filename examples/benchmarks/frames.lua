-- Whole frames. The benchmark sets SCENE, and TIMES to scale the count and the area.
local ORANGE = "#ff800080"
local scenes = {}

local function crowd(count, width, height, make)
  local list, spread = {}, math.sqrt(TIMES)
  for i = 1, count * TIMES do
    list[i] = make(rng.float(0, width * spread), rng.float(0, height * spread), rng.float(-60, 60), rng.float(-60, 60))
  end
  return list
end

local function bouncing(draw_at)
  local things = crowd(20000, 624, 344, function(x, y, vx, vy) return { x = x, y = y, vx = vx, vy = vy } end)
  function update(dt)
    for _, it in ipairs(things) do
      it.x, it.y = it.x + it.vx * dt, it.y + it.vy * dt
      if it.x < 0 or it.x > 624 then it.vx = -it.vx end
      if it.y < 0 or it.y > 344 then it.vy = -it.vy end
    end
  end
  function draw()
    for _, it in ipairs(things) do
      draw_at(it.x, it.y)
    end
  end
end

function scenes.sprites()
  local ball = gfx.canvas(16, 16)
  gfx.target(ball)
  gfx.circle(8, 8, 8, ORANGE)
  bouncing(function(x, y) gfx.sprite(ball, x, y) end)
end

function scenes.rects()
  bouncing(function(x, y) gfx.rect(x, y, 12, 12, ORANGE) end)
end

function scenes.circles()
  bouncing(function(x, y) gfx.circle(x, y, 6, ORANGE) end)
end

function scenes.particles()
  local emitter = gfx.particles { life = 60, speed = { 5, 60 }, colors = { "white", "blue" } }
  emitter:emit(320, 180, 100000)
  function draw() emitter:draw() end
end

function scenes.swarm()
  local circles = crowd(10000, 1280, 720, function(x, y, vx, vy) return { x = x, y = y, r = 3, vx = vx, vy = vy } end)
  function update(dt)
    for _, it in ipairs(circles) do
      it.x, it.y = it.x + it.vx * dt, it.y + it.vy * dt
    end
    local count = 0
    for _ in collide.pairs(circles) do
      count = count + 1
    end
    assert(count > #circles / 3)
  end
end

function scenes.movers()
  local world = collide.world(crowd(2000, 2560, 1440, function(x, y) return { x = x, y = y, w = 16, h = 16 } end))
  local bodies = crowd(
    2000,
    2560,
    1440,
    function(x, y, vx, vy) return world:add { x = x, y = y, w = 10, h = 10, dx = vx / 30, dy = vy / 30 } end
  )
  function update()
    for _, body in ipairs(bodies) do
      collide.move(body, body.dx, body.dy, world)
    end
  end
end

for _, name in ipairs { "ripple", "plasma" } do
  scenes[name] = function()
    local shader = gfx.shader("examples/benchmarks/love/" .. name .. ".glsl")
    function draw()
      gfx.clear("teal")
      gfx.effect(shader, { time = carom.time() })
    end
  end
end

function scenes.pile()
  local world = physics.world()
  for _, wall in ipairs { { 0, 700, 640, 20 }, { -20, 0, 20, 720 }, { 640, 0, 20, 720 } } do
    world:add({ x = wall[1], y = wall[2], w = wall[3], h = wall[4] }, { type = "static" })
  end
  for row = 0, 24 do
    for column = 0, 39 do
      world:add { x = 10 + column * 15 + row % 2 * 6, y = 680 - row * 14, w = 12, h = 12 }
    end
  end
  function update(dt) world:step(dt) end
end

-- TIMES tiles a side, with 200 bodies in one corner.
function scenes.map()
  local rows, bodies = {}, {}
  for row = 1, TIMES do
    rows[row] = (row % 5 == 0 and "####." or "....#"):rep(TIMES / 5)
  end
  local map = carom.tilemap { text = table.concat(rows, "\n"), legend = { ["#"] = { solid = true, color = "gray" } } }
  for i = 1, 200 do
    bodies[i] = { x = i % 8 * 80 + 4, y = i % 4 * 80 + i / 5, w = 8, h = 8, vx = 200, vy = 130 }
  end
  function update(dt)
    for _, body in ipairs(bodies) do
      collide.move(body, body.vx * dt, body.vy * dt, map, "bounce")
      collide.keep_inside(body, gfx.screen(), "bounce")
    end
  end
  function draw() map:draw() end
end

scenes[SCENE]()
