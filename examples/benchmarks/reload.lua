-- carom test examples/benchmarks/reload.lua
-- The time of a reload that updates many closures and waiting tasks, as a ratio to one that has a tenth of them.
local TEXT = [[
  local closures = {}
  local function counter(count) return function() count = count + STEP return count end end
  local function patrol(id)
    while true do
      carom.wait(10)
      closures[id] = counter(STEP)
    end
  end
  function init()
    for i = 1, COUNT do closures[i] = counter(i) end
    for i = 1, COUNT / 10 do carom.run(patrol, i) end
  end
  function update() end]]

local function median_milliseconds(count)
  local text = TEXT:gsub("COUNT", count)
  local game = sim.source((text:gsub("STEP", 0)))
  local times = {}
  for step = 1, 7 do
    game:step(5)
    local start = carom.clock()
    assert(game:reload((text:gsub("STEP", step))))
    times[step] = (carom.clock() - start) * 1000
  end
  assert.equal(1 + 7, game:get "closures[1]()")
  table.sort(times)
  return times[4]
end

it("reloads", function()
  local few = median_milliseconds(10000)
  local many = median_milliseconds(100000)
  print(("10,000 closures and 1,000 tasks: %.1f ms; ten times as many: %.1f ms (%.1fx)"):format(few, many, many / few))
end)
