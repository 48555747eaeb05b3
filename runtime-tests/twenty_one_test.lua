-- scripts/twenty_one.lua, played.
local function begin(saves)
  local game = sim.load("../scripts/twenty_one.lua", { seed = 4, saves = saves })
  game:step()
  return game
end

local function drag_to(game, column)
  game:drag(42, 80, 118 + (column - 1) * 54, 100)
end

-- The column that the card would clear, or else the emptiest, if it fits there.
local BEST_COLUMN = [[
  local best = nil
  for index, column in ipairs(columns) do
    local total = column.total + (deck[1] and deck[1].value or 99)
    if total == 21 then return index end
    if total < 21 and (not best or column.total < columns[best].total) then best = index end
  end
  return best
]]

local function play_to_the_end(game)
  while game:eval(BEST_COLUMN) do
    local count = game:get("#deck")
    drag_to(game, game:eval(BEST_COLUMN))
    assert.equal(count - 1, game:get("#deck"))
  end
end

it("clears a column that makes 21, and refuses a card that goes past it", function()
  local game = begin()
  game:eval("for index, value in ipairs { 10, 9, 3, 2 } do deck[index].value = value end")
  for _ = 1, 3 do
    drag_to(game, 2)
  end
  assert.same({ 19, 38 }, game:get("{ columns[2].total, #deck }"))
  drag_to(game, 1)
  drag_to(game, 2)
  assert.same({ 3, 0, 30 }, game:get("{ columns[1].total, columns[2].total, score }"))
end)

it("keeps a card that is clicked, or dropped beside the columns", function()
  local game = begin()
  game:click("card")
  game:drag(42, 80, 42, 160)
  assert.equal(40, game:get("#deck"))
end)

it("shows a tip where the pointer rests", function()
  local game = begin()
  drag_to(game, 3)
  game:step(60)
  game:snapshot("tip")
end)

it("enters a name in the list of scores, and remembers both", function()
  local game = begin { scores = { { name = "Top", score = 9000 }, { name = "Low", score = 0 } } }
  play_to_the_end(game)
  local score = game:get("score")
  assert.is_true(score > 0)
  game:click("Enter score")
  assert.equal(2, game:get("#scores"))
  game:click("Your name")
  game:type("Zoë")
  game:click("Enter score")
  game:click("Play again")
  game:step(2)
  assert.same({ 40, "Zoë", { name = "Zoë", score = score } }, game:get("{ #deck, name, scores[2] }"))
end)
