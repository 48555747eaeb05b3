-- A shader as an effect: it turns the bottom of the screen into water.
carom.config { width = 320, height = 180 }
local water = gfx.shader "shaders/water.glsl"
local LEVEL = 110

function draw()
  gfx.gradient(0, 0, 320, LEVEL, "midnightblue", "coral")
  gfx.circle(220, 70, 22, "gold")
  gfx.polygon({ 0, LEVEL, 60, 40, 110, 90, 140, 70, 190, LEVEL }, "#201838")
  gfx.clip(0, LEVEL, 320, 180 - LEVEL)
  gfx.effect(water, { time = carom.time(), level = LEVEL })
end
