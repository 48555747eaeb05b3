-- The notes of a tune, as they are typed.

local check = require "script.support.check"

local notation = {}

-- In semitones from the A of the same octave.
local LETTERS = { c = -9, d = -7, e = -5, f = -4, g = -2, a = 0, b = 2 }
local ACCIDENTALS = { [""] = 0, ["#"] = 1, b = -1 }

---@class TypedNote
---@field pitch integer In semitones from `a4`.
---@field start integer In steps.
---@field steps integer

-- The notes of a text, and the steps that it lasts. A `|` may mark a bar, and takes no time.
---@param name string
---@param label string
---@param text string
---@return TypedNote[] notes
---@return integer steps
function notation.read(name, label, text)
  local notes = {}
  local steps = 0
  local sounding = nil
  for word in string.gmatch(text, "[^%s|]+") do
    local letter, accidental, octave = string.match(string.lower(word), "^([a-g])([#b]?)(%d)$")
    if letter then
      local pitch = LETTERS[letter] + ACCIDENTALS[accidental] + 12 * (tonumber(octave) - 4)
      sounding = { pitch = pitch, start = steps, steps = 1 }
      notes[#notes + 1] = sounding
    elseif word == "." then
      sounding = nil
    elseif word ~= "-" then
      check.wrong(name, string.format("word %d of %s", steps + 1, label), 'a note such as "c#4", or "-" or "."', word)
    elseif sounding then
      sounding.steps = sounding.steps + 1
    end
    steps = steps + 1
  end
  return notes, steps
end

return notation
