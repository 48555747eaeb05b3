-- What an edit has made of each function in a file, and the new versions of the closures that were made during play.
--
-- `src/script/syntax/edit` pairs the functions of two texts. This finds their compiled code, which both VMs keep in the
-- order of the text. A new closure shares the old one's upvalues by name, and takes file-level locals from the new run.
local dialect = require "script.vm.dialect"
local modules = require "script.stdlib.modules"
local native = require "script.vm.native"
local ordered = require "script.support.ordered"
local sources = require "script.support.sources"

local prototype_id = dialect.prototype_id

-- What has become of one old function. The fields up to `targets` come from `native.compare_sources`.
---@class Change
---@field name string
---@field successor integer? The number of the new function, unless that is unclear.
---@field is_edited boolean?
---@field is_file_level table<string, boolean> For each upvalue of the new function.
---@field old_names table<string, string> For those of them that the old function has too.
---@field targets table<integer, MoveTarget>?
---@field source Source
---@field old_code function
---@field new_code function?
---@field upvalues UpvalueSource[]|false|nil False if a closure cannot be updated, and nil until one has been met.
---@field missing string? The local that keeps it from that.

---@class Edits
---@field changes table<number, Change> By the old prototype.
---@field edited Change[] Those of the versions that this reload replaces, in order.
---@field renames table<string, table<string, string>> For each file, the new names of its locals by the old.
---@field outdated Source[]
---@field problems string[] Of files that the new top level did not load, and that no longer compile.
---@field has_old_code boolean Whether some closure could not be updated.
---@field package fresh Run
local Edits = {}
Edits.__index = Edits

---@param fn function
---@param list function[]
local function add_with_nested(fn, list)
  list[#list + 1] = fn
  for _, nested in ipairs(dialect.nested_functions(fn)) do
    add_with_nested(nested, list)
  end
end

-- A closure of each function in a file's text, in order.
---@param source Source
---@param count integer
---@param before_return integer
---@return function[]
local function functions_of(source, count, before_return)
  if source.functions then return source.functions end
  local list = {}
  add_with_nested(source.exposes_locals and dialect.nested_functions(source.chunk)[1] or source.chunk, list)
  -- Those that hand over the file's locals are not in the text.
  local added = #list - count
  assert(added >= 0, "internal error: a file has fewer functions than its text")
  source.functions = table.move(list, 1, before_return, 1, {})
  return table.move(list, before_return + added + 1, #list, before_return + 1, source.functions)
end

---@package
---@param old Source
---@param new Source
---@param is_latest boolean Whether the old one is what the game had until now.
function Edits:compare(old, new, is_latest)
  local edit = assert(native.compare_sources(old.text, new.text))
  local old_functions = functions_of(old, #edit.changes, edit.old_before_return)
  local new_functions = functions_of(new, edit.new_count, edit.new_before_return)
  for index, change in ipairs(edit.changes) do
    change.source = old
    change.old_code = old_functions[index]
    change.new_code = new_functions[change.successor]
    self.changes[prototype_id(change.old_code)] = change
    if is_latest then self.edited[#self.edited + 1] = change end
  end
  if is_latest and old.exposes_locals then self.renames[old.file] = edit.renames end
  self.outdated[#self.outdated + 1] = old
end

---@param fn function
---@return table<string, integer>
local function upvalue_positions(fn)
  local positions = {}
  for index = 1, debug.getinfo(fn, "u").nups do
    positions[debug.getupvalue(fn, index)] = index
  end
  return positions
end

---@package
---@param change Change
---@return UpvalueSource[]|false
function Edits:find_upvalues(change)
  if not change.new_code then return false end
  local file_locals = change.source.exposes_locals and self.fresh.locals[change.source.file] or {}
  local old_positions = upvalue_positions(change.old_code)
  local upvalues = {}
  for index = 1, debug.getinfo(change.new_code, "u").nups do
    local name = debug.getupvalue(change.new_code, index)
    upvalues[index] = change.is_file_level[name] and file_locals[name] or old_positions[change.old_names[name]]
    if not upvalues[index] then
      change.missing = name
      return false
    end
  end
  return upvalues
end

-- A new closure to take an old one's place, or nil if its code is current or cannot be updated.
---@param fn function
---@return function?
function Edits:update(fn)
  local change = self.changes[prototype_id(fn)]
  if not change then return nil end
  if change.upvalues == nil then change.upvalues = self:find_upvalues(change) end
  if change.upvalues then return dialect.new_closure(change.new_code, fn, change.upvalues --[[@as table]]) end
  self.has_old_code = true
end

-- What the frames of a closure can move to, if anything.
---@param fn function
---@param replacement function? What takes its place where it is held. That may be of other code.
---@return Move?
function Edits:move_of(fn, replacement)
  local change = self.changes[prototype_id(fn)]
  if not change then return nil end
  local is_successor = replacement and change.new_code and prototype_id(replacement) == prototype_id(change.new_code)
  local successor = is_successor and replacement or self:update(fn)
  return successor and { fn = successor, targets = change.targets }
end

-- Remembers the old versions that these functions are from, and forgets the others.
---@param in_use table<Change, any>
function Edits:keep_versions(in_use)
  local is_kept = {}
  for change in next, in_use do
    is_kept[change.source] = true
  end
  sources.outdated = {}
  sources.by_prototype = {}
  for _, source in ipairs(self.outdated) do
    if is_kept[source] then
      table.insert(sources.outdated, source)
      for _, fn in ipairs(source.functions) do
        sources.by_prototype[prototype_id(fn)] = source
      end
    end
  end
end

-- Compares the files of the live game with those of a fresh run. It adds the files that only the live game has loaded
-- to that run, and changes nothing else.
---@param live Run
---@param fresh Run
---@param changed table<string, boolean> The names of the files that were edited.
---@return Edits
return function(live, fresh, changed)
  local self = { changes = {}, edited = {}, renames = {}, outdated = {}, problems = {}, fresh = fresh }
  setmetatable(self, Edits)
  for _, key in ipairs(ordered.keys(live.sources)) do
    local old = live.sources[key]
    if not fresh.sources[key] and changed[old.file] then
      local source, problem = modules.compile_again(old)
      fresh.sources[key] = source
      self.problems[#self.problems + 1] = problem
    end
    fresh.sources[key] = fresh.sources[key] or old
    if fresh.sources[key] ~= old then self:compare(old, fresh.sources[key], true) end
  end
  for _, old in ipairs(sources.outdated) do
    self:compare(old, fresh.sources[old.key], false)
  end
  return self
end
