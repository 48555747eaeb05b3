-- A generator's static, Perlin noise, and fractal noise. The arrows scroll.
carom.config { width = 240, height = 90 }
local scroll = vec2()

function update(dt)
  scroll = scroll + input.direction() * 3 * dt
end

function draw()
  local static = rng.new(carom.frame())
  for y = 0, 79 do
    for x = 0, 77 do
      local u, v = scroll.x + x / 16, scroll.y + y / 16
      for panel, value in ipairs { static:float(-1, 1), math.noise(u, v), math.fractal(u, v, 4) } do
        gfx.pixel(panel * 80 - 79 + x, y + 10, gfx.mix("black", "white", math.round(value / 2 + 0.5, 1 / 16)))
      end
    end
  end
  gfx.text("rng          noise        fractal", 3, 1)
end
