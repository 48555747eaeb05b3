-- How alike the nodes of two snapshots are.

local dialect = require "script.vm.dialect"
local snapshot = require "script.reload.snapshot"

local similarity = {}

local DIGEST_DEPTH = 6

-- From 0 to 1, by their own places alone.
---@param old Snapshot
---@param a any
---@param new Snapshot
---@param b any
---@return number
function similarity.of(old, a, new, b)
  if old.kinds[a] == "function" then return dialect.code_of(a) == dialect.code_of(b) and 1 or 0 end
  local before = old.copies[a]
  local after = new.copies[b]
  local key_count = 0
  local alike = 0
  for key, value in next, before do
    local other = after[key]
    key_count = key_count + 1
    if rawequal(value, other) or old.kinds[value] and old.kinds[value] == new.kinds[other] then
      alike = alike + 1
    elseif other ~= nil then
      alike = alike + 0.25
    end
  end
  for key in next, after do
    if before[key] == nil then key_count = key_count + 1 end
  end
  return key_count == 0 and 1 or alike / key_count
end

-- Returns a function that gives equal numbers for nodes with equal contents, in either snapshot.
-- `identity` gives what stands for a node that is already paired.
---@param identity fun(node: any): any
---@param ignores_code boolean? Whether all functions count as equal.
---@return fun(version: Snapshot, node: any): integer
function similarity.digester(identity, ignores_code)
  local numbers = {}
  local count = 0
  local known = {}
  local function number_for(value)
    if value == nil then return -1 end
    if value ~= value then return 0 end
    if not numbers[value] then
      numbers[value] = count + 1
      count = count + 1
    end
    return numbers[value]
  end

  local function digest(version, value, depth)
    local kind = version.kinds[value]
    if not kind or identity(value) then return number_for(kind and identity(value) or value) end
    if kind == "function" then return number_for(ignores_code and dialect.code_of or dialect.code_of(value)) end
    if depth == DIGEST_DEPTH then return number_for(snapshot.VALUE) end
    known[depth] = known[depth] or {}
    if not known[depth][value] then
      local parts = {}
      for key, field in next, version.copies[value] do
        parts[#parts + 1] = digest(version, key, depth + 1) .. "=" .. digest(version, field, depth + 1)
      end
      table.sort(parts)
      known[depth][value] = number_for("\0" .. kind .. table.concat(parts, " "))
    end
    return known[depth][value]
  end

  return function(version, node) return digest(version, node, 0) end
end

return similarity
