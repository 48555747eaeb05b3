-- frames.lua's drawing scenes on LÖVE. Under Xvfb its OpenGL runs on the same CPU.
local graphics = love.graphics

local function shapes(name)
  local ball, places = graphics.newCanvas(16, 16), {}
  ball:renderTo(function() graphics.circle("fill", 8, 8, 8) end)
  for i = 1, 20000 do
    places[i] = { math.random() * 624, math.random() * 344 }
  end
  local draw_at = ({
    sprites = function(x, y) graphics.draw(ball, x, y) end,
    rects = function(x, y) graphics.rectangle("fill", x, y, 12, 12) end,
    circles = function(x, y) graphics.circle("fill", x, y, 6) end,
  })[name]
  return function()
    graphics.setColor(1, 0.5, 0, 0.5)
    for _, place in ipairs(places) do
      draw_at(place[1], place[2])
    end
  end
end

local function effect(file)
  local shader, picture = graphics.newShader(file), graphics.newCanvas()
  return function()
    picture:renderTo(function() graphics.clear(0, 0.5, 0.5) end)
    shader:send("time", love.timer.getTime())
    graphics.setShader(shader)
    graphics.draw(picture)
    graphics.setShader()
  end
end

function love.run()
  love.window.setMode(640, 360, { vsync = 0 })
  local name = arg[#arg]
  local draw = love.filesystem.getInfo(name .. ".glsl") and effect(name .. ".glsl") or shapes(name)
  local best = math.huge
  for _ = 1, 20 do
    local start = love.timer.getTime()
    graphics.clear()
    draw()
    graphics.present()
    best = math.min(best, love.timer.getTime() - start)
  end
  print(best * 1000)
  return function() return 0 end
end
