-- Spies, stubs and mocks: functions that remember their calls.

local check = require "script.support.check"
local values = require "testing.values"

local spy = {}
local mock = {}
-- Every spy that is still in use, with its place in the order of making.
local made = setmetatable({}, { __mode = "k" })
local count = 0
local methods = {}
local metatable = { __index = methods }

---@param value any
---@return boolean
function spy.is_spy(value) return debug.getmetatable(value) == metatable end

---@param value any
---@param copies table<table, table>
---@return any
local function deep_copy(value, copies)
  if type(value) ~= "table" or spy.is_spy(value) or values.is_matcher(value) then return value end
  if copies[value] then return copies[value] end
  copies[value] = {}
  for key, field in next, value do
    copies[value][key] = deep_copy(field, copies)
  end
  return copies[value]
end

-- A list of values: `vals` as they were at the time, and `refs` themselves.
---@alias Call { refs: table, vals: table }

---@param ... any
---@return Call
local function record(...)
  local refs = table.pack(...)
  local copies = {}
  local vals = deep_copy(refs, copies)
  for original, copy in next, copies do
    -- Last, so that no `__newindex` sees the copying.
    debug.setmetatable(copy, debug.getmetatable(original))
  end
  return { refs = refs, vals = vals }
end

---@param expected table Values or matchers, with their count in `n`.
---@param call Call
---@return boolean
local function fits(expected, call)
  for index = 1, math.max(expected.n, call.vals.n) do
    local wanted = expected[index]
    local side = values.is_matcher(wanted) and wanted.name == "ref" and call.refs or call.vals
    if values.difference(wanted, side[index], {}) then return false end
  end
  return expected.n == call.vals.n
end

function metatable.__call(self, ...)
  table.insert(self.calls, record(...))
  local results = record(self.callback(...))
  table.insert(self.returnvals, results)
  return unpack(results.refs, 1, results.refs.n)
end

---@return any original
function methods:revert()
  if self.owner then
    self.owner[self.key] = self.replaced
    self.owner = nil
  end
  return self.original
end

---@return table
function methods:clear()
  self.calls = {}
  self.returnvals = {}
  return self
end

---@param callback function?
---@return table
function spy.new(callback)
  callback = check.optional(check.callable, "spy.new", 1, callback, function() end)
  local new = setmetatable({ callback = callback, original = callback, calls = {}, returnvals = {} }, metatable)
  count = count + 1
  made[new] = count
  return new
end

---@param name string
---@param owner any
---@param key any
---@param callback function?
---@return table
local function install(name, owner, key, callback)
  local new = spy.new(callback)
  if key == nil then check.wrong(name, 2, "a field's name", key) end
  new.owner = check.type(name, 1, owner, "table")
  new.key = key
  new.replaced = rawget(owner, key)
  new.original = callback or new.replaced
  owner[key] = new
  return new
end

---@param owner table
---@param key any
---@return table
function spy.on(owner, key)
  local original = check.type("spy.on", 1, owner, "table")[key]
  return install("spy.on", owner, key, check.callable("spy.on", "the field " .. check.shown(key), original))
end

-- `returns` and `invokes`, which hand an answer to `keep`. Both work with a dot or a colon.
---@param stub table
---@param owner table What gets the two functions.
---@param keep fun(answer: function)
---@return table owner
local function add_answers(stub, owner, keep)
  function owner.returns(...)
    local results = rawequal((...), owner) and table.pack(select(2, ...)) or table.pack(...)
    keep(function() return unpack(results, 1, results.n) end)
    return stub
  end
  function owner.invokes(fn, after_colon)
    keep(check.callable("stub.invokes", 1, after_colon or fn))
    return stub
  end
  return owner
end

---@param owner table?
---@param key any
---@param ... any What it returns, or a function to call.
---@return table
local function new_stub(owner, key, ...)
  local stub = owner == nil and key == nil and spy.new() or install("stub", owner, key)
  if owner == nil then stub.original = nil end
  local default = stub.callback
  local cases = {}
  function stub.callback(...)
    local call = cases[1] and record(...)
    for _, case in ipairs(cases) do
      if fits(case.arguments, call) then return case.answer(...) end
    end
    return default(...)
  end
  local function set_default(answer) default = answer end
  stub.by_default = add_answers(stub, {}, set_default)
  function stub.on_call_with(...)
    local arguments = record(...).vals
    return add_answers(stub, {}, function(answer) table.insert(cases, { arguments = arguments, answer = answer }) end)
  end
  add_answers(stub, stub, set_default)
  local is_function = select("#", ...) == 1 and (type(...) == "function" or spy.is_spy(...))
  return is_function and stub.invokes(...) or stub.returns(...)
end

-- Visits every function and spy in a table, and in the tables that it holds.
---@param owner table
---@param visit fun(owner: table, key: any, value: any)
---@param seen table<table, boolean>
local function walk(owner, visit, seen)
  seen[owner] = true
  for key, value in next, owner do
    if type(value) == "function" or spy.is_spy(value) then
      visit(owner, key, value)
    elseif type(value) == "table" and not seen[value] then
      walk(value, visit, seen)
    end
  end
end

---@param subject any
---@param as_stubs boolean?
---@param answer function? What the stubs call.
---@return any subject
function mock.new(subject, as_stubs, answer)
  if type(subject) == "function" then return as_stubs and new_stub(nil, nil, answer) or spy.new(subject) end
  if type(subject) ~= "table" or spy.is_spy(subject) then return subject end
  walk(subject, function(owner, key, value)
    if spy.is_spy(value) then return end
    owner[key] = as_stubs and new_stub(owner, key, answer) or spy.on(owner, key)
  end, {})
  return subject
end

for _, action in ipairs { "clear", "revert" } do
  mock[action] = function(subject)
    if spy.is_spy(subject) then return subject[action](subject) end
    walk(check.type("mock." .. action, 1, subject, "table"), function(_, _, value)
      if spy.is_spy(value) then value[action](value) end
    end, {})
    return subject
  end
end

-- Returns a function that reverts every spy made from now until it is called, the newest first.
---@return fun()
local function mark()
  local before = count
  return function()
    local newer = {}
    for each, index in next, made do
      if index > before then newer[#newer + 1] = each end
    end
    table.sort(newer, function(a, b) return made[a] > made[b] end)
    for _, each in ipairs(newer) do
      each:revert()
    end
  end
end

local callable = { __call = function(module, ...) return module.new(...) end }
return {
  spy = setmetatable(spy, callable),
  stub = setmetatable({ new = new_stub }, callable),
  mock = setmetatable(mock, callable),
  fits = fits,
  mark = mark,
}
