-- Tweens and timers. Click to send the boxes somewhere; hold Space to freeze them.
local boxes, beats = {}, 0
for row, ease in ipairs { "linear", "in_out_cubic", "out_back", "out_elastic", "out_bounce" } do
  boxes[row] = { x = 120, y = row * 55, w = 30, h = 30, ease = ease }
end

carom.every(0.5, function() beats = beats + 1 end)

function update()
  carom.freeze(input.down("space"))
  if not input.pressed("mouse_left") then return end
  for _, box in ipairs(boxes) do
    if box.tween then box.tween:cancel() end
    box.tween = carom.tween(box, { x = input.mouse().x }, 1.2, box.ease, function() box.tween = nil end)
  end
end

function draw()
  for _, box in ipairs(boxes) do
    gfx.shape(box, box.tween and "#ffe066" or "#4dc3ff")
    gfx.text(box.ease, 8, box.y + 10, "gray")
  end
  gfx.text("beat " .. beats, 8, 8)
end
