-- Makes a suite's state look like busted's: the modules that suites require, and the project's `.busted` file.

local files = require "script.stdlib.files"
local luassert = require "testing.assert"
local match = require "testing.match"
local modules = require "script.stdlib.modules"
local native = require "script.vm.native"
local spies = require "testing.spy"
local values = require "testing.values"

local busted = {}

local SOURCE_PATH = "src/?.lua;src/?/?.lua;src/?/init.lua"

-- The parts of `luassert.util` that registered assertions use.
local util = {
  pack = table.pack,
  unpack = function(list, first, last) return unpack(list, first or 1, last or list.n or #list) end,
  deepcompare = function(a, b, ignores_eq) return not values.difference(a, b, not ignores_eq and {} or nil) end,
  callable = function(value) return type(value) == "function" or (debug.getmetatable(value) or {}).__call ~= nil end,
  hastostring = function(value) return type(value) ~= "number" and values.as_text(value) ~= nil end,
  errorlevel = function() return 2 end,
}

-- This and `tremove` keep the count `n` of a list of arguments, which may hold nils.
function util.tinsert(list, ...)
  local length = list.n or #list
  local index, value = ...
  if select("#", ...) == 1 then index, value = length + 1, index end
  table.move(list, index, length, index + 1)
  list[index] = value
  list.n = list.n and math.max(length + 1, index)
end

function util.tremove(list, index)
  local length = list.n or #list
  index = index or length
  if index < 1 or index > length then return nil end
  local value = list[index]
  table.move(list, index + 1, length + 1, index)
  list.n = list.n and length - 1
  return value
end

-- A project's own module of one of these names comes first.
---@param run Run
---@param globals table<string, any>
function busted.install(run, globals)
  local provided = {
    busted = setmetatable({}, { __index = globals, __call = function(self) return self end }),
    ["busted.runner"] = function() end,
    ["luassert.assert"] = luassert,
    ["luassert.match"] = match,
    ["luassert.mock"] = spies.mock,
    ["luassert.spy"] = spies.spy,
    ["luassert.stub"] = spies.stub,
    ["luassert.util"] = util,
    say = require "testing.say",
  }
  run.loaded.luassert = luassert
  local package = run.library.package
  package.path = package.path .. ";" .. SOURCE_PATH
  table.insert(package.loaders, function(name)
    return provided[name] and function() return provided[name] end
  end)
end

-- Takes `lpath` and `helper` from the `_all` and `default` tasks of the project's `.busted`.
---@param run Run
function busted.configure(run)
  local file = (files.root or "") .. ".busted"
  if not native.read_file(file) then return end
  local tasks = modules.dofile(file)
  local function setting(name) return (tasks.default or {})[name] or (tasks._all or {})[name] end
  local package = run.library.package
  local helper = setting "helper"
  if setting "lpath" then package.path = package.path .. ";" .. setting "lpath" end
  if helper then (string.find(helper, "%.lua$") and modules.dofile or run.env.require)(helper) end
end

return busted
