-- A scene written from top to bottom, as a task that waits.
local guard = { x = 700, y = 200, w = 30, h = 60 }
local speech = { letters = 0 }

local function say(line)
  speech.line, speech.letters = line, 0
  carom.wait(carom.tween(speech, { letters = 40 }, 0.6))
  carom.wait(function() return input.pressed("space") end)
  speech.line = nil
end

local function scene()
  while true do
    carom.wait(carom.tween(guard, { x = 400 }, 0.2, "out_quad"))
    say { "Halt! Press ", { "Space", "gold" }, " and be known." }
    say { "Ah. The ", { "baker", "orange" }, ". Go in." }
    carom.wait(carom.tween(guard, { x = 700 }, 1))
    carom.wait(1.5)
  end
end

function init()
  carom.run(scene)
end

function draw()
  gfx.clear("#242040")
  gfx.shape(guard, "#5a90e0")
  if not speech.line then return end
  gfx.text(speech.line, 60, 120, "white", { scale = 2, reveal = math.floor(speech.letters), shadow = "black" })
end
