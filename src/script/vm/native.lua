-- What Rust has registered, with its C function pointers made callable. Never reaches a script.

local dialect = require "script.vm.dialect"
local stack = require "script.vm.stack"

local native = require "script.registered"

-- Makes `native[name]`: the offset of each field in a run of numbers, from 1; the record's `size`; `new`, which makes
-- one for a call to read or fill in; and `text`, which is equal for equal records.
---@param name string
---@param fields string[]
local function declare_record(name, fields)
  local record = { size = #fields, new = dialect.record_maker(name, fields) }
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
  if message then stack.fail_native(name, message) end
end

for name, list in string.gmatch(native.records, "(%S+) ([^\n]+)") do
  local fields = {}
  for field in string.gmatch(list, "%S+") do
    fields[#fields + 1] = field
  end
  declare_record(name, fields)
end
dialect.bind(native, raise)

return native --[[@as Native]]
