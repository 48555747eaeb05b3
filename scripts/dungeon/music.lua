-- A slow walk in A minor, with water dripping somewhere.
local MELODY = [[
  a4 - - c5 b4 - e4 - | a4 - - c5 e5 - d5 - | c5 - - a4 f4 - a4 - | g#4 - - - . . . . |
  a4 - - c5 b4 - e4 - | f4 - - a4 d5 - c5 - | b4 - - g#4 e4 - b4 - | a4 - - - . . . .]]

return audio.tune {
  bpm = 84,
  tracks = {
    { notes = MELODY, step = 0.5, wave = "triangle", attack = 0.03, volume = 0.14 },
    { notes = "a2 e3 a2 g2 f2 d3 e2 - a2 e3 d3 f2 e2 e3 a2 -", step = 2, wave = "sine", attack = 0.1, volume = 0.22 },
    { notes = string.rep(". . e6 . . . . b5 ", 4), wave = "sine", length = 0.12, volume = 0.04 },
  },
}
