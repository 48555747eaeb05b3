-- Maps as Tiled and other tools write them. The colours are those that tmxrasterizer draws for the same files.

local RED, GREEN, YELLOW = 0xff0000, 0x00ff00, 0xffff00

local function first_two_cells(name)
  gfx.clear()
  carom.tilemap("fixtures/maps/" .. name .. ".tmx"):draw()
  return { gfx.get_pixel(4, 4), gfx.get_pixel(12, 4) }
end

it("a tile that is placed as an object is drawn", function()
  assert.same({ RED, GREEN }, first_two_cells "tile_object")
end)

it("wide tiles overlap in the map's render order", function()
  assert.same({ RED, RED }, first_two_cells "left_down")
end)

it("a layer may list its tiles as XML elements", function()
  assert.same({ RED, GREEN }, first_two_cells "xml_layer")
end)

it("a tileset needs no tilecount", function()
  assert.same({ RED, YELLOW }, first_two_cells "no_tilecount")
end)

it("a sheet that has grown taller than its tileset says has the new tiles", function()
  assert.same({ RED, YELLOW }, first_two_cells "grown_taller")
end)

it("a tile object from a template has its tile's number", function()
  -- The template's gid is 2, and both it and the map start the tileset at 1.
  assert.equal(2, carom.tilemap("fixtures/maps/template.tmx"):objects("coin")[1].tile)
end)

it("a colour property may be unset", function()
  assert.equal(1, #carom.tilemap("fixtures/maps/color.tmx"):objects())
end)

it("a file property can be loaded as it is", function()
  local door = carom.tilemap("fixtures/maps/file.tmx"):objects("door")[1]
  assert.equal(4, carom.tilemap(door.to).columns)
end)

it("solid = false outweighs a tile's collision shapes", function()
  local map, area = carom.tilemap("fixtures/maps/spike.tmx"), { x = -9, y = -9, w = 99, h = 99 }
  assert.same({ 0, 1 }, { #collide.all(area, map), #collide.all(area, map:tiles "spike") })
end)

it("a tileset's offset moves its tile objects", function()
  local object = carom.tilemap("fixtures/maps/objoffset.tmx"):objects()[1]
  assert.same({ 19, 21 }, { object.x, object.y })
end)

it("draw leaves out the objects that the script has taken, unless their layer is named", function()
  local map = carom.tilemap "fixtures/maps/tile_object.tmx"
  local layer = map:objects()[1].layer
  gfx.clear()
  map:draw()
  assert.same({ RED, 0 }, { gfx.get_pixel(4, 4), gfx.get_pixel(12, 4) })
  map:draw(layer)
  assert.equal(GREEN, gfx.get_pixel(12, 4))
end)

it("a layer is drawn with its blend mode", function()
  gfx.clear "#4040c0"
  carom.tilemap("fixtures/maps/difference.tmx"):draw()
  assert.same({ 0xbf40c0, 0x40bfc0, 0x4040c0 }, { gfx.get_pixel(4, 4), gfx.get_pixel(12, 4), gfx.get_pixel(99, 99) })
end)

it("a class has the defaults and the member types of the map's project", function()
  local plain, gold = unpack(carom.tilemap("fixtures/maps/classes/levels/vault.tmj"):objects())
  assert.same({ true, 2, true, 9 }, { plain.locked, plain.coins, gold.locked, gold.coins })
  assert.same({ tint = 0x0000ff, art = "fixtures/maps/classes/plain.png", size = 5 }, plain.look)
  assert.same({ tint = RED, art = "fixtures/maps/classes/levels/gold.png", size = 1 }, gold.look)
end)
