-- A sheet typed as text, animated, and drawn in each way. The mouse turns the last one.
carom.config { width = 320, height = 180 }

local frames = gfx
  .image {
    palette = { b = "#4dc3ff", d = "#2f6fb8", w = "white", k = "#14162b", y = "#ffb238" },
    text = [[
    dd..bbb.....bbb.....bbb.
    .ddbbwkb...bbwkb...bbwkb
    ..ddbbbyy.bbbbbyy.bbbbby
    bbbbbbb.bdddbbb.bbddbbb.
    .bbwwbb..bbwwbb..ddwwbb.
    ..bwwb....bwwb..ddbwwb..
  ]],
  }
  :grid(8, 6)

function draw()
  local frame = frames[math.floor(carom.time() * 8) % #frames + 1]
  gfx.clear("#23305c")
  gfx.sprite(frame, 20, 40)
  gfx.sprite(frame, 50, 30, { scale = 5 })
  gfx.sprite(frame, 110, 30, { scale = 5, flip_x = true })
  gfx.sprite(frame, 170, 30, { scale = 5, tint = "#ff8080" })
  gfx.sprite(frame, 230, 30, { scale = 5, alpha = 0.4 })
  gfx.sprite(
    frame,
    90,
    150,
    { scale_x = 8, scale_y = math.wave("sine", carom.time(), 1, 5, 10), origin = { x = 0.5, y = 1 } }
  )
  gfx.sprite(frame, 220, 120, { scale = 7, origin = "center", angle = vec2.angle_to(vec2(220, 120), input.mouse()) })
end
