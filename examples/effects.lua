-- Each effect, on the right half of the screen. The arrows choose.
local NAMES = { "blur", "bloom", "vignette", "scanlines", "pixelate", "fringe", "grade", "palette" }
local OPTIONS = { grade = { saturation = 0.2, contrast = 1.3 }, palette = { dither = 1 } }
local chosen = 1

function update()
  if input.repeated("right") then chosen = chosen % #NAMES + 1 end
  if input.repeated("left") then chosen = (chosen - 2) % #NAMES + 1 end
end

function draw()
  gfx.gradient(0, 0, 640, 360, "#1b1440", "#c8506e")
  for i = 1, 12 do
    gfx.circle(i * 50 - 5, 200 + 60 * math.sin(carom.time() + i), 18, gfx.hsv(i / 12, 0.6, 1))
  end
  gfx.text(NAMES[chosen], 320, 40, "white", { align = "center", scale = 5 })
  gfx.clip(320, 0, 320, 360)
  gfx.effect(NAMES[chosen], OPTIONS[NAMES[chosen]])
end
