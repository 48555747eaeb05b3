-- Digs a floor: a room in each cell of a grid, and a corridor from each room to the next.
local art = require("art")

local TILE = art.TILE
local ACROSS, DOWN, CELL_WIDTH, CELL_HEIGHT = 3, 2, 16, 13
local FLOORS = { "a", "a", "a", "a", "a", "b", "b", "b", "b", "c", "c", "d" }

local function middle_of(column, row)
  return vec2(column - 0.5, row - 0.5) * TILE
end

local function fill(map, left, top, right, bottom, tiles)
  for row = math.min(top, bottom), math.max(top, bottom) do
    for column = math.min(left, right), math.max(left, right) do
      map:set(column, row, rng.pick(tiles))
    end
  end
end

local function dig_rooms(map)
  local rooms = {}
  for down = 0, DOWN - 1 do
    for step = 0, ACROSS - 1 do
      local across = down % 2 == 0 and step or ACROSS - 1 - step
      local room = { column = across * CELL_WIDTH + 9, row = down * CELL_HEIGHT + 8 }
      room.wide, room.tall = rng.int(5, 6), rng.int(3, 4)
      fill(map, room.column - room.wide, room.row - room.tall, room.column + room.wide, room.row + room.tall, FLOORS)
      local last = rooms[#rooms] or room
      fill(map, last.column, last.row, room.column + 1, room.row + 1, FLOORS)
      rooms[#rooms + 1] = room
    end
  end
  return rooms
end

-- A wall with floor below it shows its bricks.
local function face_walls(map)
  for row = 1, map.rows - 1 do
    for column = 1, map.columns do
      if map:get(column, row) == "#" and map:get(column, row + 1):find("%l") then map:set(column, row, "=") end
    end
  end
end

return function(depth)
  local columns, rows = ACROSS * CELL_WIDTH + 2, DOWN * CELL_HEIGHT + 2
  local map = carom.tilemap { columns = columns, rows = rows, size = TILE, legend = art.legend }
  fill(map, 1, 1, columns, rows, { "#" })
  local rooms, level = dig_rooms(map), { map = map, torches = {}, slimes = {} }
  for number, room in ipairs(rooms) do
    for side = -3, 3, 6 do
      map:set(room.column + side, room.row + rng.pick { -2, 2 }, "#")
      table.insert(level.torches, middle_of(room.column + side, room.row - room.tall - 1))
    end
    for _ = 1, number > 1 and depth + 1 or 0 do
      local place = middle_of(room.column + rng.float(-4, 4), room.row + rng.float(-1, 1))
      local breed = rng.chance(depth / 4) and 2 or 1
      local slime = { x = place.x, y = place.y, r = 4, breed = breed, health = 2, push = vec2(), flash = 0 }
      table.insert(level.slimes, slime)
    end
  end
  face_walls(map)
  local function spot(room) return middle_of(room.column, room.row) end
  level.start, level.key, level.stairs = spot(rooms[1]), spot(rooms[4]), spot(rooms[#rooms])
  return level
end
