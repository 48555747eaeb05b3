-- The `Dialect` of LuaJIT.

local c = require("script.registered").open_library()
local ffi = require "ffi"

-- Shapes come in many table layouts, and each takes traces of its own. With the defaults the cache keeps flushing.
jit.opt.start("maxtrace=16000", "maxmcode=65536", "maxside=400", "maxsnap=2000", "maxrecord=12000", "maxirconst=2000")
-- Each tail call in a trace counts against this, and the argument checks make many.
jit.opt.start "loopunroll=60"
-- Narrowing computes with integers where it guesses that it may. That loses the sign of a zero, and rounds otherwise.
jit.opt.start "-narrow"

local luajit = {
  ALLOCATION_FAILED = "not enough memory",
  HAS_JIT = true,
  new_table = require "table.new",
  new_userdata = newproxy,
  serial_number = c.serial_number,
  is_result_used = require("jit.util").isresultused,
  prototype_id = c.prototype_id,
  has_run = c.has_run,
  nested_functions = c.nested_functions,
  new_closure = c.new_closure,
  set_body = c.set_body,
  waiting_call = c.waiting_call,
  move_frame = c.move_frame,
  watch_calls = c.watch_calls,
  never_compile = function(fn) jit.off(fn) end,
  new_numbers = ffi.typeof "double[?]",
  forget_traces = function() jit.flush() end,
  with_fast_path = function() end,
  attach_rules = function() end,
  describe_shapes = function() end,
}

---@param is_on boolean
function luajit.set_compiling(is_on)
  jit[is_on and "on" or "off"]()
  jit.opt.start("hotloop=8", "hotexit=3")
end

---@param fn function
---@return string
function luajit.bytecode_of(fn)
  ---@type any
  local stripped_and_sorted = "sd"
  return string.dump(fn, stripped_and_sorted)
end

---@param to Numbers
---@param from Numbers
---@param count integer
function luajit.copy_numbers(to, from, count)
  ffi.copy(to, from, 8 * count)
end

---@param name string
---@param fields string[]
---@return ffi.ctype*
function luajit.record_maker(name, fields)
  ffi.cdef(string.format("struct carom_%s { double %s; }", name, table.concat(fields, ", ")))
  return ffi.typeof("struct carom_" .. name)
end

---@type any
local cell = ffi.new "union { double number; uint32_t words[2]; }"

---@param number number
---@return string
function luajit.number_to_bytes(number)
  cell.number = number
  return ffi.string(cell, 8)
end

---@param bytes string
---@return number
function luajit.number_from_bytes(bytes)
  ffi.copy(cell, bytes, 8)
  -- Lua keeps its own values in the bits of NaNs, so a NaN from outside is never loaded.
  local high = cell.words[1] % 2 ^ 31
  if high > 0x7ff00000 or high == 0x7ff00000 and cell.words[0] > 0 then return 0 / 0 end
  return cell.number
end

---@param native table
---@param raise fun(name: string)
function luajit.bind(native, raise)
  local bind = assert(load("local native, host, cast, raise = ... " .. native.bindings, "=[carom natives]"))
  bind(native, ffi.cast("void *", native.host), ffi.cast, raise)
end

return luajit
