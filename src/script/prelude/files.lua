-- The `io` of a script without --trust. It reads the game's files, and writes to the save folder through the
-- store, so tests and replays leave the disk alone.

local check = require "script.prelude.check"
local core = require "script.prelude.core"
local objects = require "script.prelude.objects"

local files = { io = {} }

local File = {}
local kind = objects.kind("file", File, false)

-- Written to and not yet stored.
---@type table<State, boolean>
local unsaved = {}

---@param name string
---@param file any
---@return State
local function open_state(name, file)
  local state = objects.self(name, file, kind)
  if state.is_closed then check.fail(name, "the file is closed") end
  return state
end

-- Writes are gathered, and laid over the text only when that is needed.
---@param state State
---@return string
local function text_of(state)
  if state.pieces[1] then
    local added, at = table.concat(state.pieces), state.appends and #state.text or state.at
    state.text = string.sub(state.text, 1, at) .. added .. string.sub(state.text, at + #added + 1)
    state.pieces, state.at = {}, at + #added
  end
  return state.text
end

---@param state State
---@return boolean?, string?
local function store(state)
  if not unsaved[state] then return true end
  unsaved[state] = nil
  return core.save(state.path, true, text_of(state))
end

function files.store_all()
  for state in next, unsaved do
    check.given("file:write", store(state))
  end
end

---@param ... string|number
---@return table?, string?
function File:write(...)
  local state = open_state("file:write", self)
  if not state.is_writable then return nil, "the file is not open for writing" end
  local pieces = { ... }
  for i = 1, select("#", ...) do
    if type(pieces[i]) ~= "number" then check.type("file:write", i, pieces[i], "string") end
  end
  if state.path then
    state.pieces[#state.pieces + 1], unsaved[state] = table.concat(pieces), true
  else
    core.print(table.concat(pieces), state.is_error)
  end
  return self
end

local PATTERNS = { a = "^(.*)()", l = "^([^\n]*)\n?()", L = "^([^\n]*\n?)()", n = "^%s*([-+]?[%w.]*[-+]?%d*)()" }

---@param state State
---@param how any
---@return string|number|nil
local function read_one(state, how)
  local text, at = text_of(state), state.at
  if type(how) == "number" then
    state.at = math.min(#text, at + check.size("file:read", 1, how))
    return at < #text and string.sub(text, at + 1, state.at) or nil
  end
  local letter = string.match(check.type("file:read", 1, how, "string"), "^%*?(.?)")
  local value, after = string.match(text, check.choice("file:read", 1, letter, PATTERNS), at + 1)
  state.at = after - 1
  if letter == "n" then return tonumber(value) end
  return (at < #text or letter == "a") and value or nil
end

---@param ... string|integer
---@return any ...
function File:read(...)
  local state, values = open_state("file:read", self), { ... }
  for i = 1, math.max(#values, 1) do
    values[i] = read_one(state, values[i] or "l")
  end
  return unpack(values, 1, math.max(select("#", ...), 1))
end

---@param how string|integer|nil
---@return fun(): any
function File:lines(how)
  local state = open_state("file:lines", self)
  return function() return read_one(state, how or "l") end
end

---@param from string?
---@param offset integer?
---@return integer
function File:seek(from, offset)
  local state = open_state("file:seek", self)
  local length = #text_of(state)
  local start = check.choice("file:seek", 1, from or "cur", { set = 0, cur = state.at, ["end"] = length })
  state.at = math.min(length, math.max(0, math.floor(start + check.number("file:seek", 2, offset or 0))))
  return state.at
end

---@return boolean?, string?
function File:flush()
  return store(open_state("file:flush", self))
end
File.setvbuf = File.flush

---@return boolean?, string?
function File:close()
  local state = open_state("file:close", self)
  state.is_closed = state.path ~= nil
  return store(state)
end

---@param state State
---@return any
local function new_file(state)
  state.text, state.at, state.pieces = state.text or "", 0, {}
  return objects.new(kind, state)
end

-- What the game wrote under this name, or else the game's own file.
---@param path string
---@return string?, string?
local function contents(path)
  local written = core.load(path, true)
  if written then return written end
  return core.read_file(path, false)
end

local io = files.io
io.stdin = new_file {}
io.stdout = new_file { is_writable = true, is_error = false }
io.stderr = new_file { is_writable = true, is_error = true }

---@param path string
---@param mode string?
---@return any, string?
function io.open(path, mode)
  check.type("io.open", 1, path, "string")
  local letter, rest = string.match(check.type("io.open", 2, mode or "r", "string"), "^([rwa])([+bt]*)$")
  if not letter then check.wrong("io.open", 2, 'a mode such as "r", "w" or "a"', mode) end
  local is_writable = letter ~= "r" or string.find(rest, "+", 1, true) ~= nil
  local text, problem
  if letter ~= "w" then
    text, problem = contents(path)
  end
  if letter == "r" and not text then return nil, problem end
  if is_writable then
    local _, refusal = core.save(path, true, text or "")
    if refusal then return nil, path .. ": " .. refusal end
  end
  return new_file { path = path, text = text, is_writable = is_writable, appends = letter == "a" }
end

---@param path string?
---@param how string|integer|nil
---@return fun(): any
function io.lines(path, how)
  return File.lines(path == nil and io.stdin or check.given("io.lines", io.open(path --[[@as string]])), how)
end

---@param ... string|number
---@return any
function io.write(...)
  return File.write(io.stdout, ...)
end

---@param ... string|integer
---@return any ...
function io.read(...)
  return File.read(io.stdin, ...)
end

---@return boolean
function io.flush()
  return true
end

---@param file any
---@return boolean?, string?
function io.close(file)
  return File.close(file or io.stdout)
end

---@param file any
---@return string?
function io.type(file)
  local state = objects.states[file]
  return state and state.kind == kind and (state.is_closed and "closed file" or "file") or nil
end

---@param path string
---@return boolean?, string?
function files.remove(path)
  local written, problem = core.load(check.type("os.remove", 1, path, "string"), true)
  if not written then return nil, path .. ": " .. (problem or "no such file in the save folder") end
  return core.save(path, true, nil)
end

---@param from string
---@param to string
---@return boolean?, string?
function files.rename(from, to)
  local written, problem = core.load(check.type("os.rename", 1, from, "string"), true)
  if not written then return nil, from .. ": " .. (problem or "no such file in the save folder") end
  local is_saved, refusal = core.save(check.type("os.rename", 2, to, "string"), true, written)
  if not is_saved or core.normalized(from) == core.normalized(to) then return is_saved, refusal end
  return core.save(from, true, nil)
end

return files
