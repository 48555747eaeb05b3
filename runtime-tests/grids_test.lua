-- Maps whose cells are not squares, and LDtk's.
local support = require "support"
local refuses = support.refuses

local LEGEND = { ["."] = { color = "green" }, ["#"] = { color = "red", solid = true } }
local TEXT = ".......\n..##...\n...#.#.\n.#.#...\n...#..#\n......."

local MAPS = {}
for _, grid in ipairs { "square", "isometric", "hex", "hex_flat" } do
  MAPS[grid] = function() return carom.tilemap { grid = grid, size = { 24, 16 }, text = TEXT, legend = LEGEND } end
end
for _, name in ipairs { "staggered_x", "staggered_y", "hex_even" } do
  MAPS[name] = function() return carom.tilemap("fixtures/maps/" .. name .. ".tmx") end
end

local function each_cell(map, visit)
  for i = 0, map.columns * map.rows - 1 do
    visit(i % map.columns + 1, math.floor(i / map.columns) + 1)
  end
end

for name, make in pairs(MAPS) do
  describe(name, function()
    it("collides exactly in the cells that are solid", function()
      local map, random = make(), rng.new(1)
      local hits = 0
      for _ = 1, 2000 do
        local point = { x = random:float(-9, map.w + 9), y = random:float(-9, map.h + 9) }
        local column, row = map:cell(point.x, point.y)
        local tile = collide.first(point, map)
        local is_solid = map:get(column, row) == "#" or map:get(column, row) == 1
        assert.same(is_solid and { column, row } or nil, tile and { tile.column, tile.row })
        hits = hits + (tile and 1 or 0)
      end
      assert(hits > 50)
    end)

    it("has neighbours whose shared edge lies halfway between the centres", function()
      local map = make()
      assert.equal(name:find "hex" and 6 or 4, #map:neighbors(3, 3))
      each_cell(map, function(column, row)
        local center = map:center(column, row)
        for _, other in ipairs(map:neighbors(column, row)) do
          local way = map:center(other.column, other.row) - center
          assert.same({ column, row }, { map:cell((center + way * 0.49):unpack()) })
          assert.same({ other[1], other[2] }, { map:cell((center + way * 0.51):unpack()) })
        end
      end)
    end)

    it("finds the paths that a flow finds, and none crosses a solid cell", function()
      local map = make()
      local goal = map:center(5, 6)
      local flow = map:flow(goal)
      each_cell(map, function(column, row)
        local at = map:center(column, row)
        local points, cost = map:path(at, goal)
        assert.equal(points ~= nil, flow:distance(at) < math.huge)
        if not (points and points[1]) then return end
        assert.near(flow:distance(at), cost, 1e-9)
        assert.near(1, flow:direction(at):length(), 1e-9)
        for _, point in ipairs(points) do
          assert.is_nil(collide.first({ x1 = at.x, y1 = at.y, x2 = point.x, y2 = point.y }, map))
          cost, at = cost - at:distance(point), point
        end
        assert.near(0, cost, 1e-9)
      end)
    end)

    it("draws a part as it draws the whole", function()
      local map, random = make(), rng.new(2)
      local whole = gfx.canvas(map.w, map.h)
      gfx.target(whole)
      gfx.clear()
      map:draw()
      gfx.target()
      for _ = 1, 200 do
        local x, y = random:int(0, map.w - 1), random:int(0, map.h - 1)
        gfx.clip(x, y, 1, 1)
        gfx.clear()
        map:draw()
        assert.equal(whole:get_pixel(x, y), gfx.get_pixel(x, y))
      end
      gfx.clip()
    end)
  end)
end

it("a map from text starts at 0, 0, whatever its grid", function()
  local isometric, flat = MAPS.isometric(), MAPS.hex_flat()
  assert.same({ 156, 104, vec2(72, 8) }, { isometric.w, isometric.h, isometric:center(1, 1) })
  assert.same({ 132, 104, vec2(30, 16) }, { flat.w, flat.h, flat:center(2, 1) })
end)

it("a body slides along a wall of diamonds", function()
  local map = carom.tilemap { grid = "isometric", size = 32, legend = LEGEND, text = "........\n########" }
  local start = map:center(1, 1)
  local ball = { x = start.x, y = start.y, r = 3 }
  for _ = 1, 100 do
    collide.move(ball, 0, 2, map)
  end
  assert(ball.x > start.x + 60)
end)

it("an isometric map's objects lie on its ground", function()
  local map = carom.tilemap "fixtures/maps/isometric.tmx"
  support.assert_at(32, 4, map:center(1, 1) - vec2(0, 4))
  support.assert_at(40, 12, map:objects("spawn")[1])
  local zone = map:objects("zone")[1]
  assert.same({ true, false }, { collide.overlaps(zone, map:center(2, 1)), collide.overlaps(zone, map:center(1, 1)) })
end)

describe("an LDtk level", function()
  local PATH = "../examples/levels/cave.ldtk"

  it("has its values, entities, fields and neighbours", function()
    local map = carom.tilemap(PATH, { solid = { "rock" } })
    assert.same({ "Entrance", "The entrance" }, { map.level, map.properties.title })
    assert.same({ 96, 48, 0x201838 }, { map.w, map.h, map.background })
    local depths = { name = "Depths", x = 96, y = 0, w = 24, h = 16, depth = 0, neighbors = { "Entrance" } }
    assert.same(depths, map.levels[2])
    assert.same({ "rock", "water" }, { map:get(1, 1), map:get(9, 5) })
    assert.is_nil(collide.first(map:center(9, 5), map))
    assert.equal(2, collide.first(map:center(9, 5), map:tiles "water").value)
    local gem = map:objects("Gem")[1]
    assert.same({ 50, 10, 4, "#FF4080", 12, 3 }, { gem.x, gem.y, gem.w, gem.color, gem.home.x, gem.home.row })
    map:set(2, 2, "rock")
    assert.equal("Ground", collide.first(map:center(2, 2), map).layer)
    assert.same({ 24, 24 }, { carom.tilemap(PATH, { level = "Depths" }).w, carom.tilemap(PATH, { level = 2 }).w })
  end)

  it("draws stacked and flipped tiles", function()
    gfx.clear()
    carom.tilemap(PATH):draw()
    assert.same({ 0x463430, 0x463430 }, { gfx.get_pixel(3, 0), gfx.get_pixel(12, 0) })
    assert.same({ 0x5aaa46, 0x5a463c }, { gfx.get_pixel(8, 40), gfx.get_pixel(9, 47) })
  end)

  it("names what it lacks", function()
    refuses('it has no level "Depth"; did you mean "Depths"?', carom.tilemap, PATH, { level = "Depth" })
    refuses('"rocks", which no tile is; did you mean "rock"?', carom.tilemap, PATH, { solid = { "rocks" } })
  end)

  it("reloads on save, and rewinds", function()
    local game = sim.load "../examples/ldtk.lua"
    game:press "left"
    game:step(30)
    assert.equal(8, game:eval "return hero.x")
    local text = carom.read_file(PATH):gsub('"identifier":"rock"', '"identifier":"dust"'):gsub('"water"', '"rock"')
    assert(game:reload(text, "levels/cave.ldtk"))
    game:rewind(10)
    game:step(30)
    assert(game:eval "return hero.x" < 0)
  end)
end)
