-- Music from notes. Change one and save, to hear it at once. Space pauses.
local MELODY = "e5 - g5 e5 d5 - c5 d5 | e5 g5 a5 g5 e5 - . . | d5 - e5 d5 c5 - a4 c5 | d5 e5 d5 a4 c5 - . ."
local song = audio.tune {
  bpm = 132,
  tracks = {
    { notes = MELODY, step = 0.5, volume = 0.12 },
    { notes = "c3 g3 c3 g3 | a2 e3 a2 e3 | f2 c3 f2 c3 | g2 d3 c3 -", wave = "triangle", volume = 0.3 },
    { notes = string.rep(". c6 ", 16), step = 0.5, wave = "noise", length = 0.05, volume = 0.1 },
  },
}
local voice = audio.music(song)

function update()
  if input.pressed "space" then voice:pause(voice:playing()) end
end

function draw()
  gfx.text(voice:playing() and "Playing" or "Paused", 320, 140, "gold", { scale = 3, align = "center" })
  gfx.text(MELODY:gsub(" | ", "\n"), 320, 190, "white", { align = "center" })
end
