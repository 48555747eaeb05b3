-- Enter, and then any key or button, chooses what plays a sound. The choice is saved.
local coin = audio.effect("coin")
local is_listening = false
input.bind { ring = carom.load("ring", "space") }

function update()
  local key = input.last_pressed()
  if is_listening and key then
    is_listening = false
    input.bind { ring = key }
    carom.save("ring", key)
  elseif input.pressed("enter") then
    is_listening = true
  elseif input.pressed("ring") then
    coin:play()
  end
end

function draw()
  local key = is_listening and "(press one)" or input.bindings("ring")[1]
  gfx.text({ "Ring with ", { key, "gold" } }, 320, 170, "white", { align = "center", scale = 3 })
end
