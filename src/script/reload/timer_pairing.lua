-- Finds which top-level timer or task of the last reload each of this one stands for. They go by their functions, so
-- that adding or removing one does not give its state to a neighbour.
--
-- Each pass gives the timers that are left a signature, and pairs those whose signatures are equal, first with first.
-- The first pass is the strictest. Every signature holds the timer's `family`: its kind and its seconds.

local similarity = require "script.reload.similarity"
local snapshot = require "script.reload.snapshot"

---@alias Signature fun(shot: Snapshot, timer: userdata): string?

---@param version Snapshot
---@param partners table<any, any>
---@param signature Signature
---@return table<string, userdata[]> groups
---@return string[] keys In order.
local function group(version, partners, signature)
  local groups = {}
  local keys = {}
  for _, timer in ipairs(version.copies[version.root.declared_timers]) do
    local key = not partners[timer] and signature(version, timer)
    if key then
      key = version.copies[timer].family .. " " .. key
      if not groups[key] then
        groups[key] = {}
        keys[#keys + 1] = key
      end
      table.insert(groups[key], timer)
    end
  end
  return groups, keys
end

---@param pairing Pairing
---@return Signature[] exact
---@return Signature edited For functions that are written in place, and whose code has changed.
local function signatures(pairing)
  local function identity(node)
    return pairing.old_of[node] or pairing.new_of[node] and node
  end
  local digest = similarity.digester(identity)

  -- A function that has a name is paired already, and any other goes by its code.
  local function of_function(version, timer)
    return tostring(digest(version, version.copies[timer].callback))
  end

  local function of_function_and_data(version, timer)
    local copy = version.copies[timer]
    ---@type (string|number)[]
    local parts = { of_function(version, timer) }
    for index = 1, copy.argument_count or 0 do
      parts[#parts + 1] = digest(version, copy["argument " .. index])
    end
    for index = 1, version.kinds[copy.callback] == "function" and debug.getinfo(copy.callback, "u").nups or 0 do
      local cell = version.copies[copy.callback][debug.getupvalue(copy.callback, index)]
      parts[#parts + 1] = digest(version, cell and (identity(cell) and cell or version.copies[cell][snapshot.VALUE]))
    end
    return table.concat(parts, " ")
  end

  local positions = {}
  for position, timer in ipairs(pairing.old.copies[pairing.old.root.declared_timers]) do
    positions[timer] = position
  end

  -- For one that both versions keep in the same variable.
  local function of_variable_and_function(version, timer)
    local position = positions[timer] or positions[pairing.same_variable[timer]]
    return position and position .. " " .. of_function(version, timer)
  end

  local function of_unnamed(version, timer)
    local callback = version.copies[timer].callback
    return not identity(callback) and version.references[callback] == 1 and "" or nil
  end

  return { of_variable_and_function, of_function_and_data, of_function }, of_unnamed
end

---@param pairing Pairing
---@param accept fun(old: userdata, new: userdata)
return function(pairing, accept)
  local function run_pass(signature, needs_equal_counts)
    local old_items = group(pairing.old, pairing.new_of, signature)
    local new_items, keys = group(pairing.new, pairing.old_of, signature)
    for _, key in ipairs(keys) do
      local old = old_items[key] or {}
      local new = new_items[key]
      for index = 1, (#old == #new or not needs_equal_counts) and math.min(#old, #new) or 0 do
        accept(old[index], new[index])
      end
    end
  end

  local exact, edited = signatures(pairing)
  for _, signature in ipairs(exact) do
    run_pass(signature, false)
  end
  -- If one was edited and another added or removed, there is no telling which is which, and they start afresh.
  run_pass(edited, true)
end
