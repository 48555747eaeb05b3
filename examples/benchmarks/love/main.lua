-- frames.lua's drawing scenes on LÖVE. Under Xvfb its OpenGL runs on the same CPU.
local graphics = love.graphics

function love.run()
  love.window.setMode(640, 360, { vsync = 0 })
  local ball, places = graphics.newCanvas(16, 16), {}
  ball:renderTo(function() graphics.circle("fill", 8, 8, 8) end)
  for i = 1, 20000 do
    places[i] = { math.random() * 624, math.random() * 344 }
  end
  local draw_at = ({
    sprites = function(x, y) graphics.draw(ball, x, y) end,
    rects = function(x, y) graphics.rectangle("fill", x, y, 12, 12) end,
    circles = function(x, y) graphics.circle("fill", x, y, 6) end,
  })[arg[#arg]]

  local best = math.huge
  for _ = 1, 20 do
    local start = love.timer.getTime()
    graphics.clear()
    graphics.setColor(1, 0.5, 0, 0.5)
    for _, place in ipairs(places) do
      draw_at(place[1], place[2])
    end
    graphics.present()
    best = math.min(best, love.timer.getTime() - start)
  end
  print(best * 1000)
  return function() return 0 end
end
