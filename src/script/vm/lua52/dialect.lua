-- The `Dialect` of Lua 5.2, which also gets here what LuaJIT has in its library. `build/lua52` has the C.
-- luacheck: ignore 121 122
---@diagnostic disable: duplicate-set-field, lowercase-global, inject-field

local c = require("script.registered").open_library()

_VERSION = "Lua 5.1"
bit = c.bit
coroutine.isyieldable = c.is_yieldable
getfenv = c.getfenv
setfenv = c.setfenv
debug.getfenv = c.getfenv
debug.setfenv = c.setfenv

for _, name in ipairs { "type", "rawequal", "rawget", "setmetatable" } do
  _G[name] = c.add_fast_path(name, _G[name])
end
ipairs = c.ipairs
for name in string.gmatch("abs ceil cos floor max min sin sqrt", "%a+") do
  math[name] = c.add_fast_path("math." .. name, math[name])
end

---@param list table
---@return integer
function table.getn(list)
  return #list
end

---@param list table
---@param visit function
---@return any
function table.foreachi(list, visit)
  assert(type(list) == "table" and type(visit) == "function", "table.foreachi takes a table and a function")
  for i = 1, #list do
    local result = visit(i, list[i])
    if result ~= nil then return result end
  end
end

---@param from table
---@param first integer
---@param last integer
---@param at integer
---@param to table?
---@return table
function table.move(from, first, last, at, to)
  if to == nil then to = from end
  assert(type(from) == "table" and type(to) == "table", "table.move takes a table")
  local is_forward = at > last or at <= first or not rawequal(to, from)
  for i = is_forward and first or last, is_forward and last or first, is_forward and 1 or -1 do
    rawset(to, at + i - first, rawget(from, i))
  end
  return to
end

package.loaded["table.new"] = c.new_table
package.loaded["table.clear"] = function(t)
  for key in next, t do
    rawset(t, key, nil)
  end
end

local lua52 = {
  ALLOCATION_FAILED = "not enough memory",
  bytecode_of = c.code_of,
  serial_number = c.serial_number,
  is_result_used = c.is_result_used,
  prototype_id = c.prototype_id,
  has_run = c.has_run,
  nested_functions = c.nested_functions,
  new_closure = c.new_closure,
  set_body = c.set_body,
  waiting_call = c.waiting_call,
  move_frame = c.move_frame,
  watch_calls = function() end,
  never_compile = function() end,
  copy_numbers = c.copy_numbers,
  new_numbers = c.new_numbers,
  new_table = c.new_table,
  number_from_bytes = c.number_from_bytes,
  number_to_bytes = c.number_to_bytes,
  with_fast_path = c.add_fast_path,
  attach_rules = c.attach_rules,
  describe_shapes = c.describe_shapes,
  HAS_JIT = false,
  forget_traces = function() end,
  set_compiling = function() end,
}

---@param like true|userdata
---@return userdata
function lua52.new_userdata(like)
  return c.new_userdata(like == true and {} or debug.getmetatable(like))
end

---@param _ string
---@param fields string[]
---@return function
function lua52.record_maker(_, fields)
  local indices = {}
  for index, field in ipairs(fields) do
    indices[field] = index - 1
  end
  return function(values)
    local record = c.new_numbers(#fields, indices)
    for _, field in ipairs(values and fields or {}) do
      record[field] = values[field] or 0
    end
    return record
  end
end

---@param native table
---@param raise fun(name: string)
function lua52.bind(native, raise)
  for name, signature in string.gmatch(native.bindings, "(%S+) (%S+)") do
    native[name] = c.bind(native[name], native.host, signature, raise)
  end
end

return lua52
