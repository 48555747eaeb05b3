local support = require "support"
local refuses = support.refuses

describe("a map from text", function()
  local map
  before_each(
    function()
      map = carom.tilemap {
        size = 10,
        text = [[

        @..é
        .--.
        ##^#
      ]],
        legend = {
          ["#"] = { solid = true, color = "red", grip = 2 },
          ["-"] = { solid = true, platform = true },
          ["^"] = { spike = true, image = gfx.image { text = "b", palette = { b = "blue" } } },
          ["@"] = { object = "player", lives = 3 },
          ["é"] = { object = "lamp", radius = 40 },
        },
      }
    end
  )

  it("has cells from 1, which can be changed", function()
    assert.same({ 40, 30, 4, 3, 3, 1 }, { map.w, map.h, map.columns, map.rows, map:cell(29.9, 0) })
    assert.same({ "^" }, { map:get(3, 3), map:get(2, 1), map:get(0, 9) })
    map:set(2, 1, "#")
    assert.is_true(collide.overlaps(vec2(15, 5), map))
    map:set(2, 1, ".")
    assert.is_false(collide.overlaps(vec2(15, 5), map))
    refuses("outside the map", map.set, map, 5, 1, "#")
  end)

  it("has solid tiles as its items, each always the same table", function()
    local tile = collide.first(vec2(15, 25), map)
    assert.same(
      { x = 10, y = 20, w = 10, h = 10, column = 2, row = 3, tile = "#", solid = true, color = "red", grip = 2 },
      tile
    )
    assert.equal(tile, collide.raycast(vec2(15, 99), vec2(0, -1), map).item)
    assert.same({ 3 }, { collide.first(gfx.screen(), map:tiles("spike")).column, collide.first(vec2(25, 25), map) })
  end)

  it("has one-way tiles, and is never pushed", function()
    local body = { x = 22, y = 24, w = 4, h = 4 }
    collide.move(body, 0, -30, map)
    assert.equal("-", collide.move(body, 0, 99, map).ground.tile)
    local stuck = { x = 2, y = 18, w = 4, h = 4 }
    collide.separate(stuck, map, 0.5)
    assert.same({ 6, 16, 20 }, { body.y, stuck.y, collide.first(vec2(5, 25), map).y })
  end)

  it("gives fresh objects, even with a property that is a shape's field", function()
    map:objects("player")[1].x = 99
    local player, lamp = map:objects("player")[1], map:objects()[2]
    assert.same({ 0, 10, 3 }, { player.x, player.w, player.lives })
    assert.same({ 40, { x = 30, y = 0, w = 10, h = 10 } }, { lamp.radius, collide.bounds(lamp) })
  end)

  it("draws colours and images", function()
    gfx.clear()
    map:draw()
    assert.same({ 0xff0000, 0x0000ff, 0 }, { gfx.get_pixel(0, 20), gfx.get_pixel(29, 29), gfx.get_pixel(15, 15) })
  end)
end)

-- One map, as Tiled 1.8 exports it in each format. Its tiles are 4 by 4: 1 is solid and red with a white top-left
-- corner, 2 is a green slope, and 3 turns from blue to yellow every half second.
for _, file in ipairs {
  "csv.tmx",
  "base64.tmx",
  "zlib.tmx",
  "gzip.tmx",
  "csv.tmj",
  "zlib.tmj",
  "infinite.tmx",
  "infinite.tmj",
} do
  describe("Tiled's " .. file, function()
    local map = carom.tilemap("fixtures/maps/" .. file)

    it("has layers, properties and objects", function()
      assert.same(
        { 1, 2, 3, "dusk" },
        { map:get(1, 1), map:get(1, 2, "ground"), map:get(4, 2, "decor"), map.properties.mood }
      )
      assert.is_nil(map:get(4, 2, "ground"))
      local door = map:objects("door")[1]
      assert.same({ 2, 3, 4, 5, "exit", 7 }, { door.x, door.y, door.w, door.h, door.type, door.key })
      assert.same({ 3, 3 }, { map:objects("orb")[1].r, #map:objects("ramp")[1].vertices })
      refuses('did you mean "ground"', map.draw, map, "gorund")
    end)

    it("collides by its tiles' shapes, flipped as they are", function()
      local function height_at(x) return collide.raycast(vec2(x, 4.01), vec2(0, 1), map).point.y end
      assert.same({ 7, 5 }, { math.round(height_at(1), 0.001), math.round(height_at(5), 0.001) })
      assert.same(
        { "ice", 1, 1, 1 },
        { collide.first(vec2(1, 1), map).surface, collide.first(vec2(1, 1), map).tile, map:cell(0, 0) }
      )
    end)

    it("draws flipped and animated tiles", function()
      local game =
        sim.source("local map = carom.tilemap('fixtures/maps/" .. file .. "') function draw() map:draw() end")
      game:step()
      assert.same(
        { 0xffffff, 0xffffff, 0xffffff, 0xffffff },
        { game:pixel(0, 0), game:pixel(7, 0), game:pixel(8, 3), game:pixel(15, 0) }
      )
      assert.same({ 0xff0000, 0x0000ff }, { game:pixel(4, 0), game:pixel(13, 5) })
      game:step(35)
      assert.equal(0xffff00, game:pixel(13, 5))
    end)
  end)
end

describe("a Tiled map", function()
  local text = carom.read_file("fixtures/maps/csv.tmx")

  it(
    "may reach left of the origin when it is infinite",
    function() assert.equal(-19, collide.first(vec2(-78, 1), carom.tilemap("fixtures/maps/infinite.tmj")).column) end
  )

  it("is reloaded when saved, and refused by name when it is not supported", function()
    local game = sim.source "function init() map = carom.tilemap('fixtures/maps/csv.tmx') end function update() end"
    assert.matches(
      "oblique maps are not supported",
      select(2, game:reload(text:gsub("orthogonal", "oblique"), "fixtures/maps/csv.tmx"))
    )
    assert.is_true(game:reload(text:gsub("dusk", "dawn"), "fixtures/maps/csv.tmx"))
    assert.equal("dawn", game:get("map.properties.mood"))
  end)
end)
