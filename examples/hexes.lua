-- A board of hexagons. The path follows the mouse, and a click adds or removes a rock.
carom.config { width = 320, height = 180 }
local board = carom.tilemap {
  grid = "hex",
  size = { 28, 32 },
  legend = { ["."] = { color = "darkseagreen" }, ["#"] = { color = "dimgray", solid = true } },
  text = [[
    ...........
    ...#...##..
    ...#....#..
    ..##..#....
    ......#..#.
    ...#..#....
    ...........]],
}
local start = board:center(2, 3)

function update()
  local column, row = board:cell(input.mouse():unpack())
  local tile = board:get(column, row)
  if tile and input.pressed "mouse_left" then board:set(column, row, tile == "." and "#" or ".") end
end

function draw()
  board:draw()
  gfx.shape(board, "black", 1)
  for _, cell in ipairs(board:neighbors(2, 3)) do
    local center = board:center(cell.column, cell.row)
    gfx.circle(center.x, center.y, 9, "seagreen", 1)
  end
  gfx.circle(start.x, start.y, 9, "crimson")
  for _, point in ipairs(board:path(start, input.mouse()) or {}) do
    gfx.circle(point.x, point.y, 4, "white")
  end
end
