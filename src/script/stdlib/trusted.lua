-- What --trust adds to the standard library, with paths that start from the game's folder.

local check = require "script.support.check"
local ffi = require "ffi"
local files = require "script.stdlib.files"
local native = require "script.vm.native"
local runs = require "script.support.runs"
local sandboxed_io = require "script.stdlib.io"

local trusted = { io = {}, os = {}, ffi = {} }

---@param path any
---@param will_change boolean
---@return any
local function on_disk(path, will_change)
  if type(path) ~= "string" then return path end
  if will_change then files.note_change(native.normalized(path)) end
  return native.path_of(path)
end

for name, value in next, io do
  trusted.io[name] = value
end

-- C's buffer would let what `print` writes overtake what `io.stdout` was given.
io.stdout:setvbuf "no"

function trusted.io.open(path, mode)
  return io.open(on_disk(path, type(mode) == "string" and string.find(mode, "[wa+]") ~= nil), mode)
end

function trusted.io.lines(path, ...)
  if path == nil then return io.lines() end
  return io.lines(on_disk(path, false), ...)
end

function trusted.io.input(file)
  return io.input(on_disk(file, false))
end

function trusted.io.output(file)
  return io.output(on_disk(file, true))
end

-- Standard output goes the way of `print`, so that a test captures it and a rewind is silent.
function trusted.io.write(...)
  if io.output() ~= io.stdout then return io.write(...) end
  sandboxed_io.stdout:write(...):flush()
  return io.stdout
end

function trusted.os.remove(path)
  return os.remove(on_disk(files.check_path("os.remove", 1, path), true))
end

function trusted.os.rename(from, to)
  from = files.check_path("os.rename", 1, from)
  to = files.check_path("os.rename", 2, to)
  return os.rename(on_disk(from, true), on_disk(to, true))
end

-- C types outlive a reload, so the top level's declarations are made only the first time that it runs.
for name, value in next, ffi do
  trusted.ffi[name] = value
end
runs.shared[trusted.ffi] = true

local declared = {}
local has_metatable = {}

---@param text string
---@param ... any
function trusted.ffi.cdef(text, ...)
  if declared[text] and select("#", ...) == 0 then return end
  local ok, problem = pcall(ffi.cdef, text, ...)
  if not ok then check.fail("ffi.cdef", tostring(problem)) end
  declared[text] = true
end

-- A reload edits the first metatable, as it does any table that the top level makes.
---@param ctype any
---@param metatable table
---@return any
function trusted.ffi.metatype(ctype, metatable)
  local name = tostring(ffi.typeof(ctype))
  local is_again = has_metatable[name] and not runs.current.metatypes[name]
  runs.current.metatypes[name] = metatable
  has_metatable[name] = true
  return is_again and ffi.typeof(ctype) or ffi.metatype(ctype, metatable)
end

return trusted
