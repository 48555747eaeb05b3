-- An edit reaches closures and waiting coroutines, a failed frame is undone, and no edit is silent.
local play = require("support").play

local function notices(game) return table.concat(game:notices(), "\n") end

describe("a closure made in play", function()
  local HOLDERS = {
    ["a field"] = { "held = { on = NEW }", "held.on()" },
    ["a key"] = { "held = { [NEW] = true }", "next(held)()" },
    ["an upvalue"] = { "local inner = NEW held = function() return inner() end", "held()" },
    ["a metatable"] = { "held = setmetatable({}, { __call = NEW })", "held()" },
    ["a timer"] = { "carom.every(0, NEW)", "" },
    ["an ease"] = { "carom.tween({}, {}, 9, NEW)", "" },
    ["a task's condition"] = { "local f = NEW carom.run(carom.wait, function() return not f() end)", "" },
    ["a task's arguments"] = { "carom.run(function(...) while true do carom.wait() ;(...)() end end, NEW)", "" },
    ["a loop's iterator"] = { "carom.run(function() for _ in NEW do carom.wait() end end)", "" },
    ["a coroutine that has not started"] = { "held = coroutine.wrap(NEW)", "held()" },
  }
  for name, holder in pairs(HOLDERS) do
    it("runs the new code when it is held by " .. name, function()
      local start = holder[1]:gsub("NEW", "function() said = word .. ' old' return 0 end")
      local game, edit = play(1, "function init() local word = 'is' " .. start .. " end function update() end")
      edit("' old'", "' new'")
      game:eval(holder[2])
      game:step()
      assert.equal("is new", game:get "said")
      assert.equal("reloaded (source)", notices(game))
    end)
  end

  it("still shares its variables with its siblings, and may start to assign one", function()
    local game, edit = play(300, [[
      local function pair(n) return function() return n end, function() return n + 0 end end
      function init() get, bump = pair(1) total = 0 end
      function update() for _ = 1, 10 do bump() total = total + get() end end]])
    edit("return n + 0", "n = n + 1")
    game:step(300)
    assert.equal(3000 + (2 + 3001) * 3000 / 2, game:get "total")
  end)

  it("is not confused with a neighbour that is inserted, deleted or moved", function()
    local LINE = "add(function() return '%s' end)\n"
    local function source(...)
      local lines = ""
      for _, word in ipairs { ... } do
        lines = lines .. LINE:format(word)
      end
      return "all = {} function add(f) all[#all + 1] = f end function update() end function init()\n" .. lines .. "end"
    end
    local game = sim.source(source("a", "b", "c"))
    for _, words in ipairs { { "x", "a", "b", "c" }, { "c", "a", "b" }, { "c", "b" } } do
      assert(game:reload(source(unpack(words))))
      assert.equal("abc", game:get "all[1]() .. all[2]() .. all[3]()")
    end
    assert.matches("the function given to add keeps its old code", notices(game))
  end)

  it("that could not be updated takes a later edit that it can", function()
    local game, edit = play(1, "function make(a, b) return function() return a end end "
      .. "function init() f = make(1, 2) end function update() end")
    edit("return a end", "return a + b end")
    assert.matches('no variable "b"\nShift%+F5', notices(game))
    edit("a + b", "a + 10")
    assert.equal(11, game:get "f()")
  end)

  it("from dofile in init takes an edit of that file", function()
    local file = "fixtures/modules/settings.lua"
    local game = sim.source(("function update() if go then f, go = dofile %q end end"):format(file))
    assert(game:reload("local n = 1 return function() return n end", file))
    game:set("go", true)
    game:step()
    assert(game:reload("local n = 1 return function() return n + 1 end", file))
    assert.equal(2, game:get "f()")
  end)
end)

describe("a waiting coroutine", function()
  local WAITS = {
    ["in pcall"] = "pcall(function() carom.wait(1) note 'inner' end)",
    ["in xpcall"] = "xpcall(function() carom.wait(1) note 'inner' end, print)",
    ["in a function with ..."] = "(function(...) carom.wait(1) note(select(2, ...) and 'inner') end)(1, 2)",
    ["in an iterator"] = "for _ in function() carom.wait(1) note 'inner' end do end",
    ["in a loop over pairs"] = "for _ in pairs { a = 1 } do carom.wait(1) note 'inner' end",
    ["in an expression"] = "x = 'a' .. (carom.wait(1) or 'b') note 'inner'",
    ["fifty calls deep"] = "local function f(n) if n > 0 then f(n - 1) else carom.wait(1) note 'inner' end end f(50)",
  }
  for name, wait in pairs(WAITS) do
    it("goes on in the new code " .. name, function()
      local game, edit = play(1, "log = {} function note(word) log[#log + 1] = word end function update() end "
        .. "function init() carom.run(function() do " .. wait .. " end note 'outer' end) end")
      edit("'inner'", "'INNER'")
      edit("note 'outer'", ("local wide = 1 "):rep(150) .. "note 'OUTER'")
      game:eval "collectgarbage()"
      game:step(60)
      assert.same({ "INNER", "OUTER" }, game:get "log")
    end)
  end

  it("that is hot can read a local that its old code never read again", function()
    local game, edit = play(300, [[
      seen = {}
      function init()
        for id = 1, 20 do
          seen[id] = coroutine.wrap(function()
            for round = 1, 1e9 do
              local unread = round * 2 + id
              if round < 0 then print(round) end
              coroutine.yield()
              last = 0
            end
          end)
        end
      end
      function update() for _, resume in ipairs(seen) do resume() end end]])
    edit("last = 0", "last = unread")
    game:step()
    assert.equal(300 * 2 + 20, game:get "last")
  end)

  it("whose locals differ moves over at a later wait where they do not", function()
    local game, edit = play(1, [[
      log = {}
      function init() carom.run(function()
        do local a = 1 carom.wait(0.1) log[1] = "old" end
        carom.wait(0.2)
        log[2] = "old too"
      end) end
      function update() end]])
    edit('a = 1 carom.wait(0.1) log[1] = "old"', 'a, b = 1, 2 carom.wait(0.1) log[1] = "new"')
    edit("old too", "new too")
    assert.matches("%(source%):2: the function given to carom.run goes on in its old code", notices(game))
    game:step(30)
    assert.same({ "old", "new too" }, game:get "log")
  end)

  it("keeps the range of its loop, in compiled code too, and says so", function()
    local game, edit = play(1, [[
      function init() carom.run(function() for i = 1, 1000 do n = i if i == 1 then carom.wait(1) end end end) end
      function update() end]])
    edit("1000", "500")
    edit("n = i", "n = -i")
    game:step(60)
    assert.equal(-1000, game:get "n")
    assert.matches("keeps its old range", notices(game))
  end)

  it("leaves a removed closure its variable, once the new code no longer shares that", function()
    local game, edit = play(1, [[
      function init() carom.run(function()
        do local kept = "mine" get = function() return kept end carom.wait(0.1) end
        local other = "not mine" carom.wait(9)
      end) end
      function update() end]])
    edit("get = function() return kept end", "")
    game:step(30)
    assert.equal("mine", game:get "get()")
  end)

  it("is untouched by a reload that fails", function()
    local text = "function init() carom.run(function() carom.wait(0.1) n = %d end) end function update() end %s"
    local game = sim.source(text:format(1, ""))
    assert.is_false((game:reload(text:format(2, "error 'no'"))))
    game:step(70)
    assert.same({ 1, "" }, { game:get "n", notices(game) })
  end)

  it("comes out the same after a rewind across the edit, and with a sync test", function()
    local text = "n = 0 function init() carom.run(function() while true do carom.wait() n = n + %d end end) end "
      .. "function update() end"
    local game = sim.source(text:format(1), { sync_test = true })
    game:step(10)
    assert(game:reload(text:format(100)))
    game:step(10)
    game:rewind(5)
    assert.equal(10 + 5 * 100, game:get "n")
    game:rewind(10)
    game:step(1)
    assert.equal(5 + 100, game:get "n")
  end)
end)

it("a renamed local keeps what play has made of it, and a replaced one does not", function()
  local text = "local NAME = 0 function update() NAME = NAME + 1 end"
  local game = sim.source((text:gsub("NAME", "score")))
  game:step(5)
  assert(game:reload((text:gsub("NAME", "points"))))
  game:step(70)
  assert.same({ 75, "reloaded (source)" }, { game:get "points", notices(game) })
  assert(game:reload "local lives = 0 function update() assert(lives) end")
  assert.equal(0, game:get "lives")
end)

describe("a frame that failed", function()
  local TEXT = [[
    local beep = audio.tone()
    function update()
      if carom.frame() == 3 then
        carom.save("count", carom.load("count", 0) + 1)
        beep:play()
        roll = rng.float()
        BUG
      end
      held = input.down "a"
    end]]

  local function outcome(game) return { game:get "carom.load 'count', roll, held, carom.frame()", #game:sounds() } end

  it("is undone with its saves, sounds and random numbers", function()
    local fresh = sim.source((TEXT:gsub("BUG", "")))
    fresh:press "a"
    fresh:step(4)

    local game = sim.source((TEXT:gsub("BUG", "oops()")))
    game:step(3)
    game:press "a"
    assert.has_error(function() game:step() end)
    assert.is_false((game:reload(TEXT)))
    assert.equal(1, game:get "carom.load 'count'")
    assert(game:reload((TEXT:gsub("BUG", ""))))
    assert.same({ 0 }, { #game:sounds(), game:get "carom.load 'count'" })
    game:step()
    assert.same(outcome(fresh), outcome(game))
    assert.same({ fresh:get "roll, held" }, { game:get "roll, held" })
  end)
end)

it("an edited function is named if it has not run within a second, also after a second save", function()
  local game, edit = play(1, "function rare() return 1 end\nfunction update() x = 1 end")
  edit("return 1", "return 2")
  game:step(30)
  edit("x = 1", "x = 2")
  game:step(59)
  assert.equal(2, #game:notices())
  game:step(1)
  assert.matches("^%(source%):1: rare has not run since it was edited\nShift%+F5[^\n]*$", game:notices()[3])
end)

it("an error in old code says so, and quotes the old line", function()
  local game, edit = play(1, "function make(a, b) return function()\n  return a.x\nend end "
    .. "function init() f = make() end function update() if go then f() end end")
  edit("return a.x", "return b")
  game:set("go", true)
  assert.error_matches(function() game:step() end, ":2: .*%(in old code, whose line was: return a%.x%)")
end)
