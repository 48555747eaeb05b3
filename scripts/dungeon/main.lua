-- Ember: find the key and the stairs on each of three floors. Walk with the arrows, and strike with Space.
-- Escape opens the menu, where the keys can be changed.
carom.config { title = "Ember", width = 320, height = 180 }

local dialogue = require("dialogue")
local draw_play = require("view")
local menu = require("menu")
local play = require("play")

local heading = "EMBER" -- of the menu, while it is open

function init()
  play.enter(1)
end

local function close_menu()
  if play.ending then play.enter(1) end
  if heading == "EMBER" then carom.run(play.greet) end
  heading = nil
end

function update(dt)
  if heading then
    if menu.update() then close_menu() end
  elseif play.ending or input.pressed("toggle_menu") or not carom.focused() then
    heading, menu.row = play.ending or "PAUSED", 1
  else
    play.update(dt)
  end
  carom.freeze(heading ~= nil)
end

function draw()
  draw_play()
  if heading then
    menu.draw(heading)
  else
    dialogue.draw()
  end
end
