-- Hold two arrows. Adding two axes is 41% faster on a diagonal; `input.direction` stays on the circle.
local CENTER, REACH = vec2(320, 180), 120
local naive, right = vec2(), vec2()

function update(dt)
  naive = naive:approach(vec2(input.axis("left", "right"), input.axis("up", "down")), 5 * dt)
  right = right:approach(input.direction(), 5 * dt)
end

function draw()
  gfx.circle(CENTER.x, CENTER.y, REACH, "gray", 1)
  for i, case in ipairs { { naive, "#ff5d73", "two axes" }, { right, "#6bdf78", "input.direction" } } do
    local place = CENTER + case[1] * REACH
    gfx.circle(place.x, place.y, 13 - 3 * i, case[2])
    gfx.text(("%s: %.2f"):format(case[3], case[1]:length()), 8, 12 * i, case[2])
  end
end
