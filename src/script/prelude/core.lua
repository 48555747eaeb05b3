-- The native core, with its C function pointers made callable. Never reaches a script.

local ffi = require "ffi"

---@type table<string, any>
local core = {}

for name, entry in pairs(require "script.native") do
  core[name] = type(entry) == "table" and ffi.cast(entry.declaration, entry.pointer) or entry
end
core.host = ffi.cast("void *", core.host)
-- For a few results, which are read before anything else runs.
core.out = ffi.new "double[16]"

return core
