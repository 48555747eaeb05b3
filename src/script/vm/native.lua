-- What Rust has registered, with its C function pointers made callable. Never reaches a script.

local ffi = require "ffi"
local stack = require "script.vm.stack"

local native = require "script.registered"

-- Makes `native[name]`: the offset of each field in a run of numbers, from 1; the record's `size`; `new`, which makes
-- one for a call to read or fill in; and `text`, which is equal for equal records.
---@param name string
---@param fields string[]
local function declare_record(name, fields)
  ffi.cdef(string.format("struct carom_%s { double %s; }", name, table.concat(fields, ", ")))
  local record = { size = #fields, new = ffi.typeof("struct carom_" .. name) }
  for offset, field in ipairs(fields) do
    record[field] = offset
  end
  function record.text(values)
    local parts = {}
    for offset, field in ipairs(fields) do
      parts[offset] = string.format("%.17g", values[field])
    end
    return table.concat(parts, " ")
  end
  native[name] = record
end

-- Follows a call that has returned NaN, which may also be its true result.
---@param name string
local function raise(name)
  local message = native.take_failure()
  if message then stack.fail(name, message) end
end

local setup = assert(load("local native, host, cast, declare_record, raise = ... " .. native.setup, "=[carom natives]"))
setup(native, ffi.cast("void *", native.host), ffi.cast, declare_record, raise)

return native --[[@as Native]]
