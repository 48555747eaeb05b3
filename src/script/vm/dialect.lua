-- What the rest of Carom's Lua needs that differs between its two VMs: LuaJIT, and on the web Lua 5.2.

-- Where an upvalue of a new closure comes from: the original's upvalue of this number, or this function's first.
---@alias UpvalueSource integer|function

-- Makes a waiting frame go on in another function, after that one's call of this number. It first closes any upvalue
-- over the slots that are listed. It returns whether it could, and whether compiled code has to be dropped.
---@alias MoveFrame fun(thread: thread, level: integer, fn: function, call: integer, slots: table): boolean?, boolean?

---@class Dialect
---@field ALLOCATION_FAILED string What Lua itself raises when an allocation fails.
---@field HAS_JIT boolean If not, a loop in Lua is slower than a call that does more.
---@field new_table fun(items: integer, fields: integer): table With room for that many.
---@field new_userdata fun(like: true|userdata): userdata Empty, with a new metatable or else the given userdata's.
---@field forget_traces fun() Drops compiled code, which has taken old functions and upvalues for constants.
---@field set_compiling fun(is_on: boolean) Has the JIT compile sooner than usual, or only run what it has.
---@field bytecode_of fun(fn: function): string Without its lines, its names or where its upvalues come from.
---@field serial_number fun(value: table|function): integer Is higher for one that was made later.
---@field is_result_used fun(): boolean False in a function that was called as a statement.
---@field never_compile fun(fn: function) Leaves its code to the interpreter.
---@field prototype_id fun(fn: function): number? Is equal for closures of the same code, and nil for a C function.
---@field watch_calls fun(is_on: boolean) `has_run` is sure to notice a call only while this is on.
---@field has_run fun(fn: function): boolean Whether any closure of its code has been called.
---@field nested_functions fun(fn: function): function[] A closure of each function that is directly in it.
---@field new_closure fun(code: function, original: function, upvalues: UpvalueSource[]): function
---@field set_body fun(thread: thread, fn: function) For a coroutine that has not started.
---@field waiting_call fun(thread: thread, level: integer): integer? Which of its function's calls a frame is in.
---@field move_frame MoveFrame
---@field new_numbers fun(count: integer): Numbers From 0.
---@field copy_numbers fun(to: Numbers, from: Numbers, count: integer)
---@field record_maker fun(name: string, fields: string[]): function
---@field number_to_bytes fun(number: number): string
---@field number_from_bytes fun(bytes: string): number
---@field bind fun(native: table, raise: fun(name: string)) Makes the FFI functions in `native` callable.
---@field with_fast_path fun(name: string, fn: function) Lets C do the function's common case, where there is no JIT.
---@field attach_rules fun(reader: function, mode: string, rules: table[]) The same, for what `readers.lua` makes.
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
