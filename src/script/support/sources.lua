-- The text that each of a script's files was compiled from, and the earlier versions whose code is still in use.
local dialect = require "script.vm.dialect"
local native = require "script.vm.native"

-- One version of a file.
---@class Source
---@field key string Tells a module from the same file in `dofile`, which is compiled differently.
---@field file string
---@field text string
---@field chunk function
---@field exposes_locals boolean Whether the chunk is the one that `native.exposing_locals` gave.
---@field functions function[]? A closure of each function in it, once a reload has needed them.

local sources = {
  -- The versions that a reload has replaced, and that some closure or coroutine still runs.
  ---@type Source[]
  outdated = {},
  -- The outdated version of each of their functions, by its prototype.
  ---@type table<number, Source>
  by_prototype = {},
}

-- The outdated version that a function is from, if any.
---@param fn function
---@return Source?
function sources.outdated_version(fn)
  return sources.by_prototype[dialect.prototype_id(fn)]
end

-- The text that a frame's function was compiled from.
---@param frame debuginfo
---@return string
function sources.text_of(frame)
  local outdated = sources.outdated_version(frame.func)
  if outdated then return outdated.text end
  local bytes = native.read_file(string.sub(frame.source, 2))
  return bytes and native.cleaned_source(bytes) or ""
end

---@param text string
---@param wanted integer?
---@return string?
function sources.line_of(text, wanted)
  local number = 0
  for line in string.gmatch(text, "([^\n]*)\n?") do
    number = number + 1
    if number == wanted then return line end
  end
end

return sources
