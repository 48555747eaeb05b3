-- What several suites need.
local support = {}

-- The call fails with this text in its message, at a line of a suite.
function support.refuses(text, fn, ...)
  local arguments = table.pack(...)
  local is_fine, message = pcall(function() return (fn(unpack(arguments, 1, arguments.n))) end)
  assert.is_false(is_fine, "expected an error: " .. text)
  assert.matches(text, message, 1, true)
  assert.matches("^[%w_]+%.lua:%d+: ", message)
end

function support.assert_at(x, y, point, tolerance)
  assert.near(x, point.x, tolerance or 1e-6)
  assert.near(y, point.y, tolerance or 1e-6)
end

-- A game that has run for some frames, and a function that replaces a piece of its text and saves it.
function support.play(frames, text)
  local game = sim.source(text)
  game:step(frames)
  return game,
    function(from, to)
      local first, last = assert(text:find(from, 1, true))
      text = text:sub(1, first - 1) .. to .. text:sub(last + 1)
      assert.same({ true }, { game:reload(text) })
    end
end

-- Only the web's VM lacks LuaJIT's 64-bit numerals.
support.is_web = not load "return 1LL"

return support
