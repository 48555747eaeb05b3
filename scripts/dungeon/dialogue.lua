-- A box of text that types itself out.
local art = require("art")

local LETTERS_A_SECOND = 45
local dialogue = {}

-- In a task: shows the line, and waits until the player has read it.
function dialogue.say(line)
  dialogue.line, dialogue.began = line, carom.time()
  carom.wait(0.2)
  carom.wait(function() return input.pressed("strike") end)
  dialogue.line = nil
end

function dialogue.draw()
  if not dialogue.line then return end
  local reveal = math.floor((carom.time() - dialogue.began) * LETTERS_A_SECOND)
  gfx.panel(art.frame, 30, 140, 260, 32, 2)
  gfx.text(dialogue.line, 38, 146, "white", { wrap = 244, reveal = reveal })
end

return dialogue
