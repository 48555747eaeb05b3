-- Seeded programs of tasks and closures are edited while they wait. Each edit touches only statements that have not run
-- yet, so the patched game has to go on exactly as a fresh run of the new program does.
local PROGRAMS = tonumber(os.getenv "CAROM_FUZZ_PROGRAMS") or 60
local EDITS = 4

local PRELUDE = [[
log, ran, hooks = {}, {}, {}
local bonus = 1000
local function note(id, value) log[#log + 1] = carom.frame() .. ":" .. id .. "=" .. value end
function update() for _, hook in ipairs(hooks) do if carom.frame() % hook.period == 0 then hook.run() end end end
]]

-- Each has a block at BODY, in which `v` is a variable.
local BLOCKS = {
  "for _ = 1, 2 do BODY end",
  "for _, v in ipairs { 1, ID } do BODY end",
  "for _, v in pairs { a = 1, b = ID } do BODY end",
  "do local v = v + ID BODY end",
  "do local n = 0 repeat n = n + 1 BODY until n == 2 end",
  "if v % 2 == 0 then BODY end",
  "assert(pcall(function() local v = v + ID BODY end))",
  "do local function stepID(v, ...) BODY return select('#', ...) end v = v + stepID(v, 1, 2) end",
  "carom.run(function(v) BODY end, v + ID)",
}

local function generator(seed)
  local dice = rng.new(seed)
  local last_id = 0
  local self = { dice = dice }

  function self.statement(depth)
    last_id = last_id + 1
    local roll = dice:float()
    local node = { id = last_id, amount = dice:int(1, 9) }
    if roll < 0.3 then
      node.text = "note(ID, v + AMOUNT) carom.wait(" .. dice:pick { "", "0.05", "0.05" } .. ")"
    elseif roll < 0.4 then
      node.text = "hooks[#hooks + 1] = { name = 'hookID', period = 13, "
        .. "run = function() v = v + 1 note(ID, v + AMOUNT) end }"
    elseif roll < 0.65 and depth < 4 then
      node.text = dice:pick(BLOCKS)
      node.body = self.block(depth + 1)
    else
      node.text = "v = v + AMOUNT note(ID, v)"
    end
    return node
  end

  function self.block(depth)
    local list = {}
    for index = 1, dice:int(2, depth == 1 and 9 or 4) do
      list[index] = self.statement(depth)
    end
    return list
  end
  return self
end

local function text_of(block)
  local lines = {}
  for index, node in ipairs(block) do
    local line = node.text:gsub("ID", node.id):gsub("AMOUNT", node.amount)
    lines[index] = node.body and line:gsub("BODY", function() return "\n" .. text_of(node.body) .. "\n" end) or line
  end
  return table.concat(lines, "\n")
end

-- Each block, and in it the first position from which no statement has begun.
local function untouched_tails(block, ran, found)
  local first = 1
  for index, node in ipairs(block) do
    if node.body then untouched_tails(node.body, ran, found) end
    if ran[node.id] then first = index + 1 end
  end
  found[#found + 1] = { block = block, first = first }
end

-- Marks each statement as begun, so that the test knows what has run.
local function with_marks(block)
  local marked = {}
  for index, node in ipairs(block) do
    marked[index] = { id = node.id, amount = node.amount, text = "ran[ID] = true " .. node.text }
    marked[index].body = node.body and with_marks(node.body)
  end
  return marked
end

local function source_of(block, header)
  return header .. PRELUDE .. "function init() carom.run(function(v)\n" .. text_of(with_marks(block)) .. "\nend, 0) end"
end

local function edit(block, ran, maker)
  local dice = maker.dice
  local tails = {}
  untouched_tails(block, ran, tails)
  local count = 0
  for _, tail in ipairs(tails) do
    -- The statement at the position has not run, and so neither has one that is put after it.
    local position = tail.first <= #tail.block and dice:chance(0.6) and dice:int(tail.first, #tail.block)
    local choice = dice:int(1, 4)
    if position and choice == 1 then
      table.insert(tail.block, position + 1, maker.statement(3))
    elseif position and choice == 2 then
      table.remove(tail.block, position)
    elseif position then
      tail.block[position].amount = dice:pick { dice:int(10, 99), "bonus" }
    end
    count = count + (position and 1 or 0)
  end
  return count
end

it("a game that is edited ahead of its tasks equals a fresh run of the new program", function()
  local edit_count = 0
  for seed = 1, PROGRAMS do
    local maker = generator(seed)
    local block = maker.block(1)
    local source = source_of(block, "")
    local game = sim.source(source)
    local frames = 0
    for round = 1, EDITS do
      local step = maker.dice:int(0, 4)
      game:step(step)
      frames = frames + step
      local ran = game:get "ran"
      edit_count = edit_count + edit(block, ran, maker)
      source = source_of(block, ("-- a line that moves the others\n"):rep(round))
      assert(game:reload(source))
    end
    game:step(80)
    local fresh = sim.source(source)
    fresh:step(frames + 80)
    assert.same(fresh:get "log", game:get "log", "seed " .. seed .. "\n" .. table.concat(game:notices(), "\n"))
  end
  assert.is_true(edit_count > PROGRAMS)
end)
