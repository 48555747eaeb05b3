-- The hero's poses.
local frames = gfx
  .image {
    palette = { r = "#6b3fa0", s = "#ffd7b0", k = "#22203a", b = "#1f5c57", w = "#ffb238" },
    text = [[
    ...rrrr......rrrr......rrrr......rrrr...
    ..rrrrrrr...rrrrrrr...rrrrrrr...rrrrrrr.
    ..ssskss....ssskss....ssskss....ssskss..
    ..ssskss....ssskss....ssskss....ssskss..
    ...ssss......ssss......ssss....s.ssss.s.
    ..wwwwww....wwwwww....wwwwww...swwwwwws.
    .swwwwwws..swwwwww.s..wswwww....wwwwww..
    .swwwwwws..swwwwwwss..wsswww....wwwwww..
    ..bbbbbb....bbbbbb....bbbbbb....bbbbbbb.
    ..bb..bb...bbb..bbb....bbbb....bbb...bb.
    ..bb..bb..kbb....bb....bbb.....kk....kkk
    ..kkk.kkk.kk.....kkk...kkkk.............
  ]],
  }
  :grid(10, 12)

return gfx.animation { frames = frames, fps = 9, tags = { stand = { 1, 1 }, run = { 2, 3 }, jump = { 4, 4 } } }
