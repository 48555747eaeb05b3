-- Real games, driven by a test.

local check = require "script.support.check"
local data = require "script.support.data"
local native = require "script.vm.native"
local objects = require "script.support.objects"

local sim = {}
local module = {
  sim = sim,
  -- The native half.
  ---@type table<string, any>
  tools = nil,
}

---A game in a state of its own. An error in its script is raised in the test.
---@class Game
local Game = {}
local kind = objects.kind("game", Game, false)

-- Lua's collector does not see how large a game is.
local GAMES_BETWEEN_COLLECTIONS = 16
local MOST_FRAMES = 1e12
local DEFAULT_LIMIT = 10000
local started = 0

---@param name string
---@param seed any
---@return number
local function seed_of(name, seed)
  if type(seed) == "string" then return native.seed_from_text(seed) end
  return native.seed_from_number(check.optional(check.number, name, 'option "seed"', seed, 0))
end

---@param name string
---@param source any
---@param is_path boolean
---@param options any
---@return Game
local function start(name, source, is_path, options)
  check.type(name, 1, source, "string")
  local given = check.options(name, 2, options, check.names "seed replay saves sync_test")
  local seed = seed_of(name, given.seed)
  local replay = check.optional(check.type, name, 'option "replay"', given.replay, nil, "string")
  local saves = {}
  for key, value in next, check.optional(check.type, name, 'option "saves"', given.saves, {}, "table") do
    if replay then check.fail(name, "a replay has its own saved data, so it takes no saves") end
    saves[check.type(name, "the name of a save", key, "string")] = data.encode(name, key, value, false)
  end
  started = started + 1
  if started % GAMES_BETWEEN_COLLECTIONS == 0 then collectgarbage() end
  local settings = { is_path = is_path, seed = seed, replay = replay, saves = saves }
  settings.sync_test = check.optional(check.type, name, 'option "sync_test"', given.sync_test, false, "boolean")
  local handle = check.succeeded(name, module.tools.start(source, settings))
  return objects.new(kind, { handle = handle })
end

---Starts a game, and runs it to the end of `init`. Paths are from the test's folder. With `replay`, each step takes
---its input from that recording, while it lasts. `saves` is what `carom.load` finds, by name. With `sync_test`,
---each frame is rolled back and run again, and the first difference is an error.
---@param path string
---@param options { seed: number|string|nil, replay: string?, saves: table<string, any>?, sync_test: boolean? }?
---@return Game
function sim.load(path, options)
  return start("sim.load", path, true, options)
end

---Starts a game from its text.
---@param text string
---@param options { seed: number|string|nil, replay: string?, saves: table<string, any>?, sync_test: boolean? }?
---@return Game
function sim.source(text, options)
  return start("sim.source", text, false, options)
end

---@class Exploration
---@field found "error"|"check"|"goal"|nil
---@field message string What happened.
---@field frames integer The frames that lead to what was found. If nothing was, all that were tried.
---@field searched integer The frames that were tried.
---@field game Game At the frame that was found, or else at its start.

---Has a bot play for at most `frames`, 200,000 by default, until the script fails, a `check` is false after a frame, or
---the `goal` is true. `track` lists the values that mean progress. The expressions are as for `game:get`, and
---`check` may be a list of them.
---@param path string
---@param options { frames: integer?, seed: number|string|nil, check: any, goal: string?, track: string? }?
---@return Exploration
function sim.explore(path, options)
  local name = "sim.explore"
  check.type(name, 1, path, "string")
  local given = check.options(name, 2, options, check.names "frames seed check goal track")
  local checks = {}
  for index, text in ipairs(type(given.check) == "table" and given.check or { given.check }) do
    checks[index] = check.type(name, 'option "check"', text, "string")
  end
  local result = check.succeeded(name, module.tools.explore(path, {
    frames = check.optional(check.whole, name, 'option "frames"', given.frames, nil, 0, MOST_FRAMES),
    seed = seed_of(name, given.seed),
    checks = checks,
    goal = check.optional(check.type, name, 'option "goal"', given.goal, nil, "string"),
    track = check.optional(check.type, name, 'option "track"', given.track, nil, "string"),
  }))
  result.game = objects.new(kind, { handle = result.game })
  return result
end

---@param name string
---@param game any
---@param method string
---@param ... any
---@return any
local function call(name, game, method, ...)
  local handle = objects.self(name, game, kind).handle
  return check.succeeded(name, handle[method](handle, ...))
end

---@param name string
---@param game any
---@param code any
---@param argument string
---@param resumes boolean
---@return any ...
local function evaluate(name, game, code, argument, resumes)
  objects.self(name, game, kind)
  local _, results = data.decode(call(name, game, "eval", check.type(name, 1, code, "string"), argument, resumes))
  if results then return unpack(results, 1, results.n) end
end

---Runs one frame, or that many. A game that has quit stands still.
---@param frames integer?
function Game:step(frames)
  objects.self("game:step", self, kind)
  for _ = 1, check.optional(check.whole, "game:step", 1, frames, 1, 0, MOST_FRAMES) do
    if not call("game:step", self, "step") then break end
  end
end

---Steps until the expression is true, and returns how many frames that took.
---Passing the limit, 10,000 by default, is an error.
---@param expression string
---@param limit integer?
---@return integer
function Game:step_until(expression, limit)
  local name = "game:step_until"
  local frames = 0
  objects.self(name, self, kind)
  local code = "not not (" .. check.type(name, 1, expression, "string") .. "\n)"
  limit = check.optional(check.whole, name, 2, limit, DEFAULT_LIMIT, 0, MOST_FRAMES)
  while not evaluate(name, self, code, "", false) do
    if frames == limit then
      check.fail(name, string.format("%s is still not true after %d frames", expression, limit))
    end
    call(name, self, "step")
    frames = frames + 1
  end
  return frames
end

---Plays the rest of the replay. Returns the first frame that differs from the recording, or `nil`.
---@return integer?
function Game:finish()
  while call("game:finish", self, "is_replaying") do
    call("game:finish", self, "step")
  end
  return call("game:finish", self, "first_difference")
end

---@param name string
---@param game any
---@param key any
---@param is_down boolean
local function set_button(name, game, key, is_down)
  objects.self(name, game, kind)
  call(name, game, "button", check.type(name, 1, key, "string"), is_down)
end

---Holds a key, a button or one of the game's actions, from the next frame.
---@param name string
function Game:press(name)
  set_button("game:press", self, name, true)
end

---Lets go of it.
---@param name string
function Game:release(name)
  set_button("game:release", self, name, false)
end

---Presses, steps one frame, and releases.
---@param name string
function Game:tap(name)
  set_button("game:tap", self, name, true)
  call("game:tap", self, "step")
  set_button("game:tap", self, name, false)
end

---Moves the mouse.
---@param x number
---@param y number
function Game:mouse(x, y)
  objects.self("game:mouse", self, kind)
  call("game:mouse", self, "mouse", check.number("game:mouse", 1, x), check.number("game:mouse", 2, y))
end

-- Presses the mouse's left button at the first point, and releases it at the last. Each move has a frame of its own.
---@param name string
---@param game any
---@param points number[][]
local function press_along(name, game, points)
  for index, point in ipairs(points) do
    call(name, game, "mouse", point[1], point[2])
    call(name, game, "step")
    if index == 1 then
      set_button(name, game, "mouse_left", true)
      call(name, game, "step")
    end
  end
  set_button(name, game, "mouse_left", false)
  call(name, game, "step")
end

---Moves the mouse to a point or to the widget with that label, presses and releases. It steps the frames that this
---takes.
---@param x number|string
---@param y number?
function Game:click(x, y)
  local name = "game:click"
  local handle = objects.self(name, self, kind).handle
  if type(x) ~= "string" then
    return press_along(name, self, { { check.number(name, 1, x), check.number(name, 2, y) } })
  end
  -- What the last click has opened is drawn in the next frame.
  call(name, self, "step")
  press_along(name, self, { (check.succeeded(name, handle:find_widget(x))) })
end

---Presses the mouse at one point, moves it to another, and releases it. It steps the frames that this takes.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
function Game:drag(x1, y1, x2, y2)
  local name = "game:drag"
  objects.self(name, self, kind)
  local from = { check.number(name, 1, x1), check.number(name, 2, y1) }
  local to = { check.number(name, 3, x2), check.number(name, 4, y2) }
  press_along(name, self, { from, { math.floor(x1 / 2 + x2 / 2), math.floor(y1 / 2 + y2 / 2) }, to })
end

---Puts a finger down or moves it, from the next frame. With no point, lifts it.
---@param id integer
---@param x number?
---@param y number?
function Game:touch(id, x, y)
  local name = "game:touch"
  objects.self(name, self, kind)
  check.whole(name, 1, id, 0, 2 ^ 32 - 1)
  if x == nil and y == nil then
    call(name, self, "touch", id)
  else
    call(name, self, "touch", id, check.number(name, 2, x), check.number(name, 3, y))
  end
end

---Turns the wheel.
---@param notches number
function Game:wheel(notches)
  objects.self("game:wheel", self, kind)
  call("game:wheel", self, "wheel", check.within("game:wheel", 1, notches, -1e9, 1e9))
end

---Types text, for `input.text`.
---@param text string
function Game:type(text)
  objects.self("game:type", self, kind)
  call("game:type", self, "type", check.type("game:type", 1, text, "string"))
end

---Tilts a stick or pulls a trigger, such as `"pad_left_x"` or `"pad2_right_trigger"`.
---@param name string
---@param value number
function Game:axis(name, value)
  objects.self("game:axis", self, kind)
  call("game:axis", self, "axis", check.type("game:axis", 1, name, "string"), check.number("game:axis", 2, value))
end

---A copy of an expression's value. The expression sees the game's globals and file-level locals.
---@param expression string
---@return any
function Game:get(expression)
  return evaluate("game:get", self, expression, "", false)
end

---Sets a variable or a field, such as `"ball.y"`, to a copy of the value.
---@param arg string
---@param value any
function Game:set(arg, value)
  objects.self("game:set", self, kind)
  local code = check.type("game:set", 1, arg, "string") .. " = ..."
  evaluate("game:set", self, code, data.encode("game:set", "value", value, false), true)
end

---Runs statements in the game, and gives copies of what they return.
---@param code string
---@return any ...
function Game:eval(code)
  return evaluate("game:eval", self, code, "", true)
end

---The colour of a pixel of the screen, or `nil` outside it.
---@param x number
---@param y number
---@return number?
function Game:pixel(x, y)
  objects.self("game:pixel", self, kind)
  return call("game:pixel", self, "pixel", check.number("game:pixel", 1, x), check.number("game:pixel", 2, y))
end

---Compares the screen with `snapshots/SUITE/NAME.png`, which `--update` writes.
---@param name string
function Game:snapshot(name)
  objects.self("game:snapshot", self, kind)
  call("game:snapshot", self, "snapshot", check.type("game:snapshot", 1, name, "string"))
end

---As if the main file, or the game's file of that name, were saved with this text.
---@param text string
---@param file string?
---@return boolean succeeded
---@return string? message
function Game:reload(text, file)
  local handle = objects.self("game:reload", self, kind).handle
  check.type("game:reload", 1, text, "string")
  local _, message = handle:reload(text, check.optional(check.type, "game:reload", 2, file, nil, "string"))
  if message then return false, message end
  return true
end

---The notices that a window would have shown so far, such as of an edit that could not take effect.
---@return string[]
function Game:notices()
  return call("game:notices", self, "notices")
end

---Goes back that many frames, or to the start.
---@param frames integer
function Game:rewind(frames)
  objects.self("game:rewind", self, kind)
  call("game:rewind", self, "rewind", check.whole("game:rewind", 1, frames, 0, MOST_FRAMES))
end

---A hash of the screen.
---@return string
function Game:checksum()
  return call("game:checksum", self, "checksum")
end

---The sounds played so far, up to the last 10,000. A name is a path, or for a tone is like `"square 440 Hz"`.
---@return { name: string, frame: integer, volume: number, pitch: number, pan: number, loop: boolean }[]
function Game:sounds()
  return call("game:sounds", self, "sounds")
end

---@class Sounding
---@field name string
---@field volume number With any fade.
---@field pitch number
---@field pan number
---@field loop boolean
---@field position number In seconds.
---@field music boolean

---What is sounding now, with its present settings.
---@return Sounding[]
function Game:voices()
  return call("game:voices", self, "voices")
end

check.name_all("sim.", sim, 0)
check.name_all("game:", Game, 1)

return module
