-- Ember: find the key and the stairs on each of three floors. Walk with the arrows, and strike with Space.
-- Escape opens the menu, where the keys can be changed.
carom.config { title = "Ember", width = 320, height = 180, menu = true }

local dialogue = require("dialogue")
local draw_play = require("view")
local music = require("music")
local play = require("play")
local ui = carom.ui

input.bind {
  north = { "up", "pad_up" },
  south = { "down", "pad_down" },
  west = { "left", "pad_left" },
  east = { "right", "pad_right" },
  strike = { "space", "enter", "pad_a" },
}

local heading = "EMBER" -- over the game, before it begins and after it ends

function init()
  audio.music(music, { fade = 2 })
  play.enter(1)
end

local function begin()
  if play.ending then play.enter(1) else carom.run(play.greet) end
  heading = nil
end

function update(dt)
  heading = heading or play.ending
  if not heading then play.update(dt) end
  carom.freeze(heading ~= nil)
end

function draw()
  draw_play()
  if not heading then return dialogue.draw() end
  gfx.effect("blur", { radius = 3 })
  gfx.text(heading, 160, 36, "#ffb85c", { align = "center", scale = 3, outline = "#1a1426" })
  if ui.button(play.ending and "Play again" or "Play", { box = { x = 116, y = 108, w = 88, h = 20 } }) then begin() end
end
