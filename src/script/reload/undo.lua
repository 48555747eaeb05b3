-- Remembers the live tables and locals that a reload's top level can reach, to put them back if the reload fails.

local heap = require "script.support.heap"
local runs = require "script.support.runs"

---@class Undo
---@field package fields table<any, table> What each table or function held.
local Undo = {}
Undo.__index = Undo

-- Remembers one table or function, but not those that it holds.
---@param node any
---@return boolean is_new
function Undo:keep(node)
  if self.fields[node] then return false end
  local fields = {}
  heap.each_field(node, function(key, value) fields[key] = value end)
  self.fields[node] = fields
  return true
end

-- Remembers all that a value leads to.
---@param value any
function Undo:keep_all(value)
  heap.walk({ value }, function(node) return self:keep(node) end)
end

function Undo:restore()
  for node, fields in next, self.fields do
    if type(node) == "table" then
      debug.setmetatable(node, fields[heap.METATABLE])
      fields[heap.METATABLE] = nil
      for key in next, node do
        rawset(node, key, fields[key])
      end
      for key, value in next, fields do
        rawset(node, key, value)
      end
    elseif type(node) == "function" and runs.is_script(node) then
      for index = 1, debug.getinfo(node, "u").nups do
        debug.setupvalue(node, index, fields[index])
      end
    end
  end
end

-- Starts with the tables that every run shares, such as the metatables of strings and vectors.
---@return Undo
return function()
  local undo = setmetatable({ fields = {} }, Undo)
  undo:keep(debug.getmetatable "")
  for shared in next, runs.shared do
    undo:keep(shared)
  end
  return undo
end
