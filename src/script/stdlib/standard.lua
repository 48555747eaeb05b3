-- Lua's standard library as a script gets it: on game time, and unable to reach Carom's Lua or, without --trust,
-- the machine.

local check = require "script.support.check"
local contents = require "script.support.contents"
local date = require "script.stdlib.date"
local files = require "script.stdlib.files"
local frames = require "script.support.frames"
local guard = require "script.support.guard"
local modules = require "script.stdlib.modules"
local native = require "script.vm.native"
local ordered = require "script.support.ordered"
local packages = require "script.stdlib.package"
local runs = require "script.support.runs"

---@param source table
---@param names string?
---@return table
local function part_of(source, names)
  local part = {}
  for name in next, names and check.names(names) or source do
    part[name] = source[name]
  end
  return part
end

local globals = part_of(
  _G,
  [[assert error getmetatable ipairs pcall rawequal rawget rawlen
  rawset select setmetatable tonumber tostring type unpack _VERSION]]
)
local libraries = {
  bit = part_of(bit),
  coroutine = part_of(coroutine),
  debug = native.trusted and part_of(debug) or { traceback = debug.traceback },
  io = part_of(require "script.stdlib.io"),
  math = part_of(math),
  os = part_of(os, not native.trusted and "difftime" or nil),
  string = part_of(string),
  table = part_of(table),
}

-- Carom has required these, and a script has yet to.
libraries.table.new = nil
libraries.table.clear = nil

libraries.debug.getinfo = require("script.stdlib.debug").getinfo

globals.pairs = ordered.pairs
globals.next = require "script.support.next"
globals.dofile = modules.dofile
globals.require = packages.require
globals.module = packages.module
globals.load = modules.load
globals.loadstring = modules.load
globals.loadfile = modules.loadfile

---@param ... any
function globals.print(...)
  local texts = { ... }
  for i = 1, select("#", ...) do
    texts[i] = check.type("print", "the result of __tostring", tostring(texts[i]), "string")
  end
  native.print(table.concat(texts, "\t") .. "\n", false)
end

local note_memory_count = check.unrepeatable "the collector's numbers differ from run to run"

---@param option string?
---@param ... any
---@return any
function globals.collectgarbage(option, ...)
  if option == "count" or option == "step" then note_memory_count() end
  return collectgarbage(option --[[@as "count"]], ...)
end

---@return integer
function globals.gcinfo()
  return math.floor(globals.collectgarbage "count")
end

---@param t table
---@param visit function
---@return any
function libraries.table.foreach(t, visit)
  check.type("table.foreach", 2, visit, "function")
  for _, key in ipairs(ordered.keys(check.type("table.foreach", 1, t, "table"))) do
    local result = nil
    if rawget(t, key) ~= nil then result = visit(key, rawget(t, key)) end
    if result ~= nil then return result end
  end
end

-- A handler runs with hooks off when the watchdog raised the error, so it could never be stopped.
---@param handler function
---@return function
local function guarded(handler)
  check.callable("xpcall", 2, handler)
  return function(problem)
    if native.is_stopped() then return problem end
    return handler(problem)
  end
end

-- By handler. The JIT cannot compile a loop that makes a function.
---@type table<any, function>
local guarded_handlers = setmetatable({}, { __mode = "kv" })

---@param fn function
---@param handler function
---@param ... any
---@return boolean, any ...
function globals.xpcall(fn, handler, ...)
  local known = guarded_handlers[handler]
  if not known then
    known = guarded(handler)
    guarded_handlers[handler] = known
  end
  return xpcall(fn, known, ...)
end

-- The script function at a level counted from the caller of our caller, or the one given.
---@param name string
---@param which any
---@return function?
local function script_function(name, which)
  if type(which) ~= "function" then
    local frame = debug.getinfo(check.whole(name, 1, which, 0, 1e6) + 2, "f")
    which = which > 0 and frame and frame.func
  end
  return which and runs.is_script(which) and which or nil
end

---@param which function|integer|nil
---@return table
function globals.getfenv(which)
  local fn = script_function("getfenv", which or 1)
  return fn and getfenv(fn) or runs.current.env
end

---@param which function|integer
---@param env table
---@return function
function globals.setfenv(which, env)
  local fn = script_function("setfenv", which)
  if not fn then check.fail("setfenv", "only a script's own function can be given an environment") end
  return setfenv(fn --[[@as function]], check.type("setfenv", 2, env, "table"))
end

-- With a base, Windows reads only 32 bits, and gives the largest such number for all that are larger.
if package.config:sub(1, 1) == "\\" then
  ---@param text any
  ---@param base integer?
  ---@return number?
  function globals.tonumber(text, base)
    local number = tonumber(text, base --[[@as integer]])
    if base == nil or base == 10 or not number or math.abs(number) ~= 0xffffffff then return number end
    local digits = string.match(text, base == 16 and "^%W*0[xX](%w+)" or "%w+") or string.match(text, "%w+")
    -- Each half is exact, so that the sum is rounded once.
    local high = 0
    local low = 0
    for digit in string.gmatch(digits, ".") do
      low = low * base + tonumber(digit, base)
      high = high * base + math.floor(low / 2 ^ 32)
      low = low % 2 ^ 32
    end
    return math.min(high * 2 ^ 32 + low, 2 ^ 64) * (number < 0 and -1 or 1)
  end
end

local MAX_RESUMES = 200
local resumes = 0

---@param outer integer
---@param ... any
---@return any ...
local function resumed(outer, ...)
  resumes = outer
  return ...
end

---@param fn function
---@return thread
function libraries.coroutine.create(fn)
  local thread = coroutine.create(check.type("coroutine.create", 1, fn, "function"))
  -- Until it starts, the thread keeps its function alive.
  runs.coroutines[thread] = fn
  return contents.note_creation(thread)
end

-- Each resume within another takes native stack, which LuaJIT does not check.
---@param thread thread
---@param ... any
---@return boolean, any ...
function libraries.coroutine.resume(thread, ...)
  check.type("coroutine.resume", 1, thread, "thread")
  local outer = coroutine.running() == guard.thread and 0 or resumes
  if outer >= MAX_RESUMES or native.is_stack_deep() then return false, check.where() .. "stack overflow" end
  resumes = outer + 1
  -- From here on its function may be collected, after a tail call or a reload, and the entry has to outlast that.
  if runs.coroutines[thread] then runs.coroutines[thread] = true end
  return resumed(outer, frames.resume(thread, ...))
end

---@param ok boolean
---@param ... any
---@return any ...
local function unwrapped(ok, ...)
  if not ok then error((...), 0) end
  return ...
end

---@param fn function
---@return function
function libraries.coroutine.wrap(fn)
  local thread = libraries.coroutine.create(check.type("coroutine.wrap", 1, fn, "function"))
  local function wrapper(...)
    return unwrapped(libraries.coroutine.resume(thread, ...))
  end
  runs.coroutines[wrapper] = thread
  return contents.note_creation(wrapper)
end

---@return thread?, boolean
function libraries.coroutine.running()
  local thread = coroutine.running()
  return thread, thread == guard.thread
end

---@return boolean
function libraries.coroutine.isyieldable()
  ---@diagnostic disable-next-line: deprecated
  return coroutine.running() ~= guard.thread and coroutine.isyieldable()
end

-- With a base, LuaJIT on Windows works a logarithm out another way.
---@param x number
---@param base number?
---@return number
function libraries.math.log(x, base)
  x = tonumber(x) or check.type("math.log", 1, x, "number")
  if base == nil then return math.log(x) end
  base = tonumber(base) or check.type("math.log", 2, base, "number")
  return native.log2(x) * (1 / native.log2(base))
end

---@return number
function libraries.os.clock()
  return native.time()
end

---@param fields osdateparam?
---@return integer?
function libraries.os.time(fields)
  if fields ~= nil then return date.time_of(check.type("os.time", 1, fields, "table")) end
  return native.start_time + math.floor(native.time() + 1e-9)
end

---@param layout string?
---@param time integer?
---@return string|osdate
function libraries.os.date(layout, time)
  layout = check.optional(check.type, "os.date", 1, layout, "%c", "string")
  return date.format(layout, check.optional(check.within, "os.date", 2, time, libraries.os.time(), -1e15, 1e15))
end

---@param code integer|boolean|nil
function libraries.os.exit(code)
  if type(code) ~= "number" then code = code == false and 1 or 0 end
  native.quit(check.whole("os.exit", 1, code, -255, 255) % 256)
  native.exit()
end

if native.trusted then
  globals.jit = jit
  globals.newproxy = newproxy
  runs.shared[jit] = true
  local trusted = require "script.stdlib.trusted"
  libraries.io = trusted.io
  libraries.os.remove = trusted.os.remove
  libraries.os.rename = trusted.os.rename
else
  libraries.string.dump = nil
  libraries.os.remove = files.remove
  libraries.os.rename = files.rename

  -- Other variables may hold the user's passwords.
  ---@param name string
  ---@return string?
  function libraries.os.getenv(name)
    local is_visible = string.find(check.type("os.getenv", 1, name, "string"), "^CAROM_")
    return is_visible and os.getenv(name) or nil
  end
end

return { globals = globals, libraries = libraries }
