-- A shader over the whole screen. Hold space to see the picture without it.
carom.config { width = 320, height = 180 }
local crt = gfx.shader "shaders/crt.glsl"

function draw()
  for i, color in ipairs { "white", "yellow", "cyan", "lime", "magenta", "red", "blue", "gray" } do
    gfx.rect((i - 1) * 40, 0, 40, 180, color)
  end
  gfx.rect(70, 70, 180, 40, "black")
  gfx.text("INSERT COIN", 160, 90, "white", { scale = 2, align = "center", valign = "middle" })
  if not input.down "space" then gfx.effect(crt) end
end
