-- Ordinary Lua gives one answer: compiled or not, in every run, and after a rewind.

describe("a hot loop keeps to one value", function()
  local VALUES = {
    ["('-'):rep(5 - half)"] = "----",
    ["('abcdef'):sub(4 - half)"] = "cdef",
    ["bit.band(i % zero, 7)"] = 0,
    ["tostring(-zero * i)"] = "-0",
    ["('%.2f'):format(half * 1e-200)"] = "0.00",
    ["math.ldexp(half, 2 ^ 40)"] = math.huge,
    ["bit.tohex(255, 2 + half)"] = "ff",
  }
  for expression, expected in pairs(VALUES) do
    it("of " .. expression, function()
      local game = sim.source(([[
        seen = {}
        local function loop(half, zero) for i = 1, 500 do seen[%s] = true end end
        loop(0.5, 0)]]):format(expression))
      assert.same({ [expected] = true }, game:get "seen")
    end)
  end
end)

it("a loop that starts at -0 keeps its sign, compiled or not", function()
  local zero = tonumber "0"
  for _ = 1, 200 do
    for index = -zero, zero do
      assert.equal(-math.huge, 1 / index)
    end
  end
end)

it("rounding without an argument is an error, whatever the call before it was given", function()
  for _, round in ipairs { math.floor, math.ceil } do
    assert.error_matches(function()
      round(2.5)
      round()
    end, "number expected, got no value")
  end
end)

it("table.remove cuts the fraction off a position", function()
  local list = { 10, 20, 30 }
  assert.equal(10, table.remove(list, 1.5))
  assert.same({ 20, 30 }, list)
end)

it("# depends on what a table holds, and not on how it came to", function()
  local grown, shrunk = { name = true }, {}
  for index = 1, 100 do
    shrunk[index] = true
  end
  for index = 1, 100 do
    local is_kept = index <= 40 or index >= 60 and index % 3 == 0
    grown[index] = is_kept or nil
    shrunk[index] = is_kept or nil
  end
  assert.equal(#grown, #shrunk)
  assert.equal(3, #{ 1, nil, 3 })
end)

it("next has the order of pairs, also while keys are cleared", function()
  local set = { 1, 2, z = 3, a = 4, [{}] = 5, [true] = 6, [2.5] = 7 }
  local expected, walked = {}, {}
  for _, value in pairs(set) do
    expected[#expected + 1] = value
  end
  local key, value = next(set)
  while key ~= nil do
    walked[#walked + 1] = value
    set[key] = nil
    key, value = next(set, key)
  end
  assert.same(expected, walked)
  assert.is_nil(next(set))
end)

it("the text of a table or function is its own, in every run and across a rewind and a reload", function()
  local text = "names = {} function update() names[#names + 1] = tostring {} .. ('%s'):format(function() end) end"
  local game, other = sim.source(text), sim.source(text)
  game:step(4)
  game:rewind(2)
  assert(game:reload(text .. " "))
  game:step()
  other:step(3)
  local names = game:get "names"
  assert.same(other:get "names", names)
  assert.not_equal(names[1], names[2])
end)

describe("sync_test", function()
  it("changes nothing in a repeatable game, through a reload and a rewind", function()
    local text = "n = 0 function update() n = n * 3 %% 1009 + rng.int(1, %d) carom.save('n', n) end"
    local results = {}
    for index, is_tested in ipairs { false, true } do
      local game = sim.source(text:format(5), { sync_test = is_tested })
      game:step(10)
      assert(game:reload(text:format(9)))
      game:step(10)
      game:rewind(5)
      game:step(5)
      results[index] = { game:get "n, carom.load 'n'" }
    end
    assert.same(results[1], results[2])
  end)

  it("names the first variable that differs", function()
    local text = [[
      function update()
        if carom.frame() < 3 then return end
        local start = carom.clock()
        repeat hero = { born = carom.clock() } until hero.born > start + 0.002
      end]]
    local game = sim.source(text, { sync_test = true })
    assert.error_matches(function() game:step(10) end, "by frame 4: hero.born was")
  end)
end)

describe("a reload pairs top-level timers by their functions", function()
  local TEXT = [[
    counts = { a = 0, b = 0 }
    local function a() counts.a = counts.a + 1 end
    local function b() counts.b = counts.b + 1 end
    %s
    function update() end]]
  local function counts_after(before, after)
    local game = sim.source(TEXT:format(before))
    game:step(40)
    assert(game:reload(TEXT:format(after)))
    game:step(30)
    return game:get "counts"
  end

  it("when one is taken out", function()
    assert.same({ a = 0, b = 1 }, counts_after("carom.every(1, a) carom.every(1, b)", "carom.every(1, b)"))
  end)

  it("when one is put in front", function()
    assert.same({ a = 0, b = 1 }, counts_after("carom.every(1, b)", "carom.every(1, a) carom.every(1, b)"))
  end)
end)

it("a function that has been compiled counts as unchanged", function()
  local text = [[
    doors = { %s { uses = 0, use = function(self) for _ in pairs(self) do self.uses = self.uses + 1 end end } }
    function update() doors[#doors]:use() end]]
  local game = sim.source(text:format "")
  game:step(50)
  assert(game:reload(text:format "{ uses = 0, use = function() end },"))
  assert.same({ 0, 100 }, { game:get "doors[1].uses, doors[2].uses" })
end)
