-- Spies and stubs: functions that remember their calls.

local check = require "script.prelude.check"
local values = require "testing.values"

local spy, match = {}, {}
local methods = {}
local metatable = { __index = methods }

---@param value any
---@param copies table<table, table>
---@return any
local function deep_copy(value, copies)
  if type(value) ~= "table" or copies[value] then return copies[value] or value end
  copies[value] = {}
  for key, field in next, value do
    copies[value][key] = deep_copy(field, copies)
  end
  return copies[value]
end

-- `vals` are the arguments as they were at the time, and `refs` the arguments themselves.
function metatable.__call(self, ...)
  local arguments = table.pack(...)
  table.insert(self.calls, { refs = arguments, vals = deep_copy(arguments, {}) })
  local results = table.pack(self.callback(...))
  table.insert(self.returnvals, { refs = results, vals = deep_copy(results, {}) })
  return unpack(results, 1, results.n)
end

---@return any original
function methods:revert()
  if self.owner then
    self.owner[self.key], self.owner = self.replaced, nil
  end
  return self.replaced
end

---@return table
function methods:clear()
  self.calls, self.returnvals = {}, {}
  return self
end

---@param callback function?
---@return table
function spy.new(callback)
  callback = check.optional(check.callable, "spy.new", 1, callback, function() end)
  return setmetatable({ callback = callback, calls = {}, returnvals = {} }, metatable)
end

---@param name string
---@param owner any
---@param key any
---@param callback function?
---@return table
local function install(name, owner, key, callback)
  local new = spy.new(callback)
  if key == nil then check.wrong(name, 2, "a field's name", key) end
  new.owner, new.key, new.replaced = check.type(name, 1, owner, "table"), key, rawget(owner, key)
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

---@param owner table?
---@param key any
---@param ... any What it returns, or a function to call.
---@return table
local function new_stub(owner, key, ...)
  local stub = owner == nil and key == nil and spy.new() or install("stub", owner, key)
  -- Both work with a dot or a colon.
  function stub.returns(...)
    local results = rawequal((...), stub) and table.pack(select(2, ...)) or table.pack(...)
    stub.callback = function() return unpack(results, 1, results.n) end
    return stub
  end
  function stub.invokes(fn, after_colon)
    stub.callback = check.callable("stub.invokes", 1, after_colon or fn)
    return stub
  end
  if select("#", ...) == 0 then return stub end
  return select("#", ...) == 1 and type(...) == "function" and stub.invokes(...) or stub.returns(...)
end

---@param test fun(value: any): boolean
---@return table
local function matcher(test)
  local token = {}
  values.matchers[token] = test
  return token
end

match._ = matcher(function() return true end)
for kind in next, check.names "nil boolean number string table function userdata" do
  match["is_" .. kind] = function()
    return matcher(function(value) return type(value) == kind end)
  end
end

return {
  spy = setmetatable(spy, { __call = function(_, callback) return spy.new(callback) end }),
  stub = setmetatable({ new = new_stub }, { __call = function(_, ...) return new_stub(...) end }),
  match = match,
  is_spy = function(value) return debug.getmetatable(value) == metatable end,
}
