-- What the rest of Carom's Lua needs that differs between its two VMs: LuaJIT, and on the web Lua 5.2.

---@class Dialect
---@field ALLOCATION_FAILED string What Lua itself raises when an allocation fails.
---@field HAS_JIT boolean If not, a loop in Lua is slower than a call that does more.
---@field new_table fun(items: integer, fields: integer): table With room for that many.
---@field new_userdata fun(like: true|userdata): userdata Empty, with a new metatable or else the given userdata's.
---@field forget_traces fun() Drops compiled code, which has taken old functions and upvalues for constants.
---@field set_compiling fun(is_on: boolean) Has the JIT compile sooner than usual, or only run what it has.
---@field bytecode_of fun(fn: function): string Without its lines, its names or where its upvalues come from.
---@field serial_number fun(value: table|function): integer Is higher for one that was made later.
---@field is_local_live fun(thread: thread, level: integer, index: integer): boolean If not, it may hold leftovers.
---@field new_numbers fun(count: integer): Numbers From 0.
---@field copy_numbers fun(to: Numbers, from: Numbers, count: integer)
---@field record_maker fun(name: string, fields: string[]): function
---@field number_to_bytes fun(number: number): string
---@field number_from_bytes fun(bytes: string): number
---@field bind fun(native: table, raise: fun(name: string)) Makes the FFI functions in `native` callable.
---@field with_fast_path fun(name: string, fn: function) Lets C do the function's common case, where there is no JIT.
---@field describe_shapes fun(rect: integer, circle: integer, size: integer, farthest: number) For those fast paths.
local dialect = require(jit and "script.vm.luajit.dialect" or "script.vm.lua52.dialect")
require "script.vm.corrections"

-- The number that `tostring` shows for each table or function in place of its address, and at 0 the last number given.
---@type table<any, integer>
dialect.object_numbers = setmetatable({ [0] = 0 }, { __mode = "k" })
debug.getregistry()["carom.object_numbers"] = dialect.object_numbers

-- Is equal for two functions whose text is the same, apart from comments, spacing and the names of their own locals.
---@param fn function
---@return string
function dialect.code_of(fn)
  local parts = { dialect.bytecode_of(fn) }
  for index = 1, debug.getinfo(fn, "u").nups do
    parts[index + 1] = debug.getupvalue(fn, index)
  end
  return table.concat(parts, " ")
end

return dialect
