-- Twenty-one: drag each card onto a column. A column that adds up to 21 is cleared, and none may go past 21.
carom.config { title = "Twenty-one", width = 320, height = 180, menu = true }

local ui = carom.ui
local GOAL = 21
local KEPT_SCORES = 20
local HAND = { x = 22, y = 52, w = 40, h = 54 }
local INKS = { "#c2384a", "#2b5fb3", "#2c7d4f", "#8a4bb0" }

local thud = audio.effect("click")
local chime = audio.effect("coin")
local scores = carom.load("scores", {})
local name = carom.load("name", "")

local deck = {}
local columns = {}
local score = 0
local is_entered = false

function init()
  for _, ink in ipairs(INKS) do
    for value = 1, 10 do
      table.insert(deck, { value = value, ink = ink })
    end
    table.insert(columns, { x = 94 + #columns * 54, y = 30, w = 48, h = 142, total = 0, cards = {} })
  end
  rng.shuffle(deck)
end

local function fits(card, column)
  return column.total + card.value <= GOAL
end

local function can_play()
  for _, column in ipairs(columns) do
    if deck[1] and fits(deck[1], column) then return true end
  end
  return false
end

local function play_on(column)
  local card = table.remove(deck, 1)
  table.insert(column.cards, card)
  column.total = column.total + card.value
  if column.total < GOAL then return thud:play() end
  chime:play()
  score = score + 10 * #column.cards
  column.cards = {}
  column.total = 0
end

local function enter_score()
  local rank = 1
  while scores[rank] and scores[rank].score >= score do
    rank = rank + 1
  end
  table.insert(scores, rank, { name = name, score = score })
  scores[KEPT_SCORES + 1] = nil
  carom.save("scores", scores)
  carom.save("name", name)
  is_entered = true
end

local function draw_card(card, x, y)
  gfx.rounded(x, y, HAND.w, HAND.h, 4, "#f7f2e4")
  gfx.rounded(x, y, HAND.w, HAND.h, 4, "#12301f", 1)
  gfx.text(card.value, x + 4, y + 3, card.ink)
  gfx.text(card.value, x + HAND.w / 2, y + 32, card.ink, { align = "center", valign = "middle", scale = 2 })
end

-- Returns the column that the pointer is over.
local function draw_columns()
  local target = nil
  for index, column in ipairs(columns) do
    local area = ui.area("column " .. index, column, { tip = GOAL - column.total .. " more clears this column." })
    local is_target = area.hovered and deck[1] and fits(deck[1], column)
    if is_target then target = column end
    gfx.rounded(column.x, column.y, column.w, column.h, 5, is_target and "#3f8f5f" or "#1a4a30")
    gfx.text(column.total, column.x + column.w / 2, 16, "white", { align = "center" })
    local step = math.min(13, (column.h - HAND.h - 8) / #column.cards)
    for position, card in ipairs(column.cards) do
      draw_card(card, column.x + 4, column.y + 4 + math.floor((position - 1) * step))
    end
  end
  return target
end

local function draw_hand(target)
  local hand = ui.area("card", HAND, { tip = "Drag this card onto a column." })
  local offset = hand.dragged or vec2()
  if deck[2] then gfx.rounded(HAND.x, HAND.y, HAND.w, HAND.h, 4, "#7a2f3c") end
  draw_card(deck[1], HAND.x + offset.x, HAND.y + offset.y)
  if hand.dropped and target then play_on(target) end
end

local function fill_results()
  if not is_entered then
    name = ui.field("Your name", name, { max = 10 })
    if ui.button("Enter score", { enabled = name ~= "", tip = "Adds it to the list." }) then enter_score() end
  end
  ui.scroll("scores", 52, function()
    if not scores[1] then ui.label("No scores yet.", { enabled = false }) end
    for rank, entry in ipairs(scores) do
      ui.label(string.format("%2d. %4d  %s", rank, entry.score, entry.name))
    end
  end)
  if ui.button "Play again" then carom.restart() end
end

function draw()
  gfx.clear("#23603f")
  gfx.text("Score " .. score, 42, 16, "#ffc857", { align = "center" })
  gfx.text(#deck .. " cards", 42, 114, "#a9d3b8", { align = "center" })
  local target = draw_columns()
  if can_play() then
    draw_hand(target)
  else
    if deck[1] then draw_card(deck[1], HAND.x, HAND.y) end
    ui.panel({ title = "You scored " .. score, modal = true }, fill_results)
  end
end
