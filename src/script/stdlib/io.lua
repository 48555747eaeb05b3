-- The `io` of a script without --trust. It writes to the save folder through the core's store, so tests and replays
-- leave the disk alone. Standard input is empty.

local check = require "script.support.check"
local files = require "script.stdlib.files"
local native = require "script.vm.native"
local objects = require "script.support.objects"
local runs = require "script.support.runs"

-- A standard stream has no `path`. `text` is the contents as they were at `version`, and `position` counts from 0.
---@class FileState
---@field path string?
---@field mode string?
---@field is_readable boolean?
---@field is_writable boolean?
---@field is_appending boolean?
---@field is_error boolean?
---@field is_unbuffered boolean?
---@field is_closed boolean?
---@field text string
---@field version integer?
---@field position integer

local io = {}
local File = {}
local kind = objects.kind("file", File, false)

-- The `errno` of a file that is not open for what was asked, and of a wrong argument.
local BAD_FILE = 9
local INVALID = 22

function kind.fingerprint(state)
  return state.path and state.mode .. " " .. state.path
end

---@param state table
---@return any
local function new_file(state)
  state.text = state.text or ""
  state.position = state.position or 0
  return objects.new(kind, state)
end

io.stdin = new_file { is_readable = true }
io.stdout = new_file { is_writable = true, is_error = false }
io.stderr = new_file { is_writable = true, is_error = true }

---@param name string
---@param file any
---@return FileState
local function open_state(name, file)
  local state = objects.self(name, file, kind)
  if state.is_closed then check.fail(name, "attempt to use a closed file") end
  return state
end

-- A file that was removed keeps the contents that were last seen.
---@param state FileState
---@return string
local function text_of(state)
  local version = files.versions[state.path]
  if state.version ~= version then
    state.text = files.read(state.path) or state.text
    state.version = version
  end
  return state.text
end

---@param problem string?
---@return boolean?, string?, integer?
local function outcome(_, problem)
  if problem then return nil, problem, files.REFUSED end
  return true
end

---@param ... string|number
---@return any, string?, integer?
function File:write(...)
  local state = open_state("file:write", self)
  local pieces = { ... }
  for i = 1, select("#", ...) do
    if type(pieces[i]) ~= "number" then check.type("file:write", i, pieces[i], "string") end
  end
  local text = table.concat(pieces)
  if text == "" then return self end
  if not state.is_writable then return nil, "Bad file descriptor", BAD_FILE end
  if not state.path then
    native.print(text, state.is_error)
    if state.is_unbuffered then native.flush_output() end
  else
    local start = not state.is_appending and state.position or nil
    local position, problem = objects.call_with_retry(native.write_saved, state.path, start, text)
    if not position then return nil, problem, files.REFUSED end
    state.position = position
    files.note_change(state.path)
  end
  return self
end

-- What C's `scanf` takes for a number: digits, what may follow them, and the mark of an exponent.
local NUMERALS = {
  { "^[-+]?0[xX]%x*%.?%x*()", "^[pP][-+]?%d*()" },
  { "^[-+]?[iI][nN][fF][iI][nN][iI][tT][yY]()" },
  { "^[-+]?[iI][nN][fF]()" },
  { "^[-+]?[nN][aA][nN]()" },
  { "^[-+]?%d*%.?%d*()", "^[eE][-+]?%d*()" },
}

---@param text string
---@param start integer
---@return number? value
---@return integer after
local function read_number(text, start)
  start = string.match(text, "^%s*()", start)
  for _, numeral in ipairs(NUMERALS) do
    local after = string.match(text, numeral[1], start)
    if after then
      local value = tonumber(string.sub(text, start, after - 1))
      after = value and numeral[2] and string.match(text, numeral[2], after) or after
      return tonumber(string.sub(text, start, after - 1)) or value, after
    end
  end
  return nil, start
end

local FORMATS = { a = "^(.*)()", l = "^([^\n]*)\n?()", L = "^([^\n]*\n?)()", n = read_number }

---@param name string
---@param state FileState
---@param arg integer
---@param format any
---@return string|number|nil
local function read_one(name, state, arg, format)
  local text = text_of(state)
  local start = state.position + 1
  local value, after
  if type(format) == "number" then
    after = math.min(#text + 1, start + math.floor(check.size(name, arg, format)))
    value = string.sub(text, start, after - 1)
  else
    local letter = string.match(check.type(name, arg, format, "string"), "^%*?(.?)")
    local pattern = check.choice(name, arg, letter, FORMATS)
    if start > #text then return letter == "a" and "" or nil end
    if pattern == read_number then
      value, after = read_number(text, start)
    else
      value, after = string.match(text, pattern, start)
    end
  end
  if start > #text then return nil end
  state.position = after - 1
  return value
end

-- Stops at the first format that finds nothing.
---@param name string
---@param state FileState
---@param ... string|integer
---@return any ...
local function read(name, state, ...)
  if not state.is_readable then return nil, "Bad file descriptor", BAD_FILE end
  local count = select("#", ...)
  local values = { ... }
  if count == 0 then return read_one(name, state, 1, "l") end
  for i = 1, count do
    values[i] = read_one(name, state, i, values[i])
    if values[i] == nil then return unpack(values, 1, i) end
  end
  return unpack(values, 1, count)
end

---@param ... string|integer
---@return any ...
function File:read(...)
  return read("file:read", open_state("file:read", self), ...)
end

---@param name string
---@param file any
---@param closes boolean Whether the file is closed once it has been read.
---@param ... string|integer
---@return fun(): any
local function lines(name, file, closes, ...)
  local formats = table.pack(...)
  local function finish(value, ...)
    if value == nil and ... then check.fail(name, (...)) end
    if value == nil and closes then return select(2, File.close(file)) end
    return value, ...
  end
  open_state(name, file)
  return function() return finish(read(name, open_state(name, file), unpack(formats, 1, formats.n))) end
end

---@param ... string|integer
---@return fun(): any
function File:lines(...)
  return lines("file:lines", self, false, ...)
end

local ORIGINS = check.names "set cur end"

---@param origin "set"|"cur"|"end"|nil
---@param offset integer?
---@return integer?, string?, integer?
function File:seek(origin, offset)
  local state = open_state("file:seek", self)
  check.choice("file:seek", 1, origin or "cur", ORIGINS)
  local start = origin == "set" and 0 or state.position
  if origin == "end" then start = state.path and native.saved_length(state.path) or #text_of(state) end
  local position = start + math.modf(check.within("file:seek", 2, offset or 0, -2 ^ 53, 2 ^ 53))
  if position < 0 then return nil, "Invalid argument", INVALID end
  state.position = position
  return position
end

---@return boolean?, string?, integer?
function File:flush()
  local state = open_state("file:flush", self)
  if state.path and state.is_writable then return outcome(native.flush_saved(state.path)) end
  if not state.path then native.flush_output() end
  return true
end

local BUFFERINGS = { no = true, full = false, line = false }

---@param buffering "no"|"full"|"line"
---@return boolean
function File:setvbuf(buffering)
  open_state("file:setvbuf", self).is_unbuffered = check.choice("file:setvbuf", 1, buffering, BUFFERINGS)
  return true
end

---@return boolean?, string?, integer?
function File:close()
  local state = open_state("file:close", self)
  if not state.path then return nil, "cannot close standard file" end
  state.is_closed = true
  state.text = ""
  if state.is_writable then return outcome(native.close_saved(state.path)) end
  return true
end

---@param path string
---@param mode string?
---@return any, string?, integer?
function io.open(path, mode)
  path = files.check_path("io.open", 1, path)
  local letter, rest = string.match(check.type("io.open", 2, mode or "r", "string"), "^([rwa])([+bt]*)$")
  if not letter then check.wrong("io.open", 2, 'a mode such as "r", "w" or "a"', mode) end
  local is_update = string.find(rest, "+", 1, true) ~= nil
  local state = {
    path = native.normalized(path),
    mode = letter,
    is_readable = letter == "r" or is_update,
    is_writable = letter ~= "r" or is_update,
    is_appending = letter == "a",
  }
  if letter == "r" then
    local problem
    state.text, problem = files.read(path)
    if not state.text then return nil, problem, files.NOT_FOUND end
    state.version = files.versions[state.path]
  end
  if state.is_writable then
    -- The game's own file is copied into the save folder, to be changed there.
    local start = letter == "w" and "" or not native.saved_length(path) and native.read_file(path) or nil
    local _, refusal = objects.call_with_retry(native.open_saved, path, start)
    if refusal then return nil, path .. ": " .. refusal, files.REFUSED end
    files.note_change(state.path)
    if not state.is_readable then state.position = native.saved_length(path) end
  end
  return new_file(state)
end

---@param stream "input"|"output"
---@return any
local function default_file(stream)
  return runs.current.streams[stream] or stream == "input" and io.stdin or io.stdout
end

for stream, mode in next, { input = "r", output = "w" } do
  local name = "io." .. stream
  io[stream] = function(file)
    if type(file) == "string" or type(file) == "number" then file = check.succeeded(name, io.open(file, mode)) end
    if file ~= nil then
      objects.check(name, 1, file, kind)
      open_state(name, file)
      runs.current.streams[stream] = file
    end
    return default_file(stream)
  end
end

---@param path string?
---@param ... string|integer
---@return fun(): any
function io.lines(path, ...)
  if path == nil then return lines("io.lines", default_file "input", false, ...) end
  return lines("io.lines", check.succeeded("io.lines", io.open(files.check_path("io.lines", 1, path))), true, ...)
end

---@param ... string|number
---@return any
function io.write(...)
  return File.write(default_file "output", ...)
end

---@param ... string|integer
---@return any ...
function io.read(...)
  return File.read(default_file "input", ...)
end

---@return boolean?, string?, integer?
function io.flush()
  return File.flush(default_file "output")
end

---@param file any
---@return boolean?, string?, integer?
function io.close(file)
  return File.close(file or default_file "output")
end

---@param file any
---@return string?
function io.type(file)
  local state = objects.states[file]
  return state and state.kind == kind and (state.is_closed and "closed file" or "file") or nil
end

return io
