-- Matches the nodes of the last snapshot with those of the new one: a greedy matching of two graphs, from their roots.
--
-- 1. Each key that both nodes of an accepted pair have proposes a pair of its two values.
-- 2. A proposal with no rival is accepted. Among rivals, the one with more votes and more similar nodes wins.
-- 3. List items and table keys that are left are matched by a hash of their contents.

local contents = require "script.support.contents"
local similarity = require "script.reload.similarity"
local pair_timers = require "script.reload.timer_pairing"
local snapshot = require "script.reload.snapshot"

local next = next
local length = snapshot.length

---@class Proposal
---@field old any
---@field new any
---@field stand_in table? The table that the game put in the old one's only place.
---@field votes integer
---@field order string Breaks ties the same way in every process.
---@field children Proposal[]?
---@field score number?
---@field is_queued boolean?

---@class Pairing
---@field old Snapshot
---@field new Snapshot
---@field old_of table<any, any>
---@field new_of table<any, any>
---@field accepted Proposal[]
---@field same_variable table<userdata, userdata> For a new timer, the old one that was in its variable.
---@field package proposals table<any, Proposal[]> By either node.
---@field package digest fun(shot: Snapshot, node: any): integer
---@field package unsettled Proposal[] Those with lists or keys that places cannot match.
local Pairing = {}
Pairing.__index = Pairing

-- Proposals for a node beyond this many are looked into only once accepted, which keeps the search linear.
local MAX_EXPLORED = 4
-- In place of a key, for a pair that `timer_pairing` has found.
local BY_FUNCTION = {}

---@package
---@param a any
---@param b any
---@param key any
---@return Proposal?
function Pairing:propose(a, b, key)
  local kind = self.old.kinds[a]
  if not kind or kind ~= self.new.kinds[b] or rawequal(a, b) or self.new_of[a] or self.old_of[b] then return end
  -- A top-level timer is paired by its function. The variable that holds it is only a hint.
  if kind == "timer" and (self.old.copies[a].family or self.new.copies[b].family) and key ~= BY_FUNCTION then
    if type(key) ~= "number" then self.same_variable[b] = a end
    return
  end
  local of_old = self.proposals[a] or {}
  local of_new = self.proposals[b] or {}
  for _, known in ipairs(#of_old < #of_new and of_old or of_new) do
    if rawequal(known.old, a) and rawequal(known.new, b) then
      known.votes = known.votes + 1
      return known
    end
  end
  local proposal = { old = a, new = b, votes = 1, order = key }
  of_old[#of_old + 1] = proposal
  of_new[#of_new + 1] = proposal
  self.proposals[a] = of_old
  self.proposals[b] = of_new
  return proposal
end

-- Proposes the unpaired nodes of two lists whose contents are equal, first with first.
---@package
---@param old_items any[]
---@param new_items any[]
---@param found Proposal[]
---@param digest_of fun(version: Snapshot, node: any): integer
function Pairing:match_contents(old_items, new_items, found, digest_of)
  local waiting = {}
  for i = #old_items, 1, -1 do
    if self.old.kinds[old_items[i]] and not self.new_of[old_items[i]] then
      local digest = digest_of(self.old, old_items[i])
      waiting[digest] = waiting[digest] or {}
      table.insert(waiting[digest], old_items[i])
    end
  end
  for i, node in ipairs(next(waiting) and new_items or {}) do
    local alike = self.new.kinds[node] and not self.old_of[node] and waiting[digest_of(self.new, node)]
    if alike and alike[1] then found[#found + 1] = self:propose(table.remove(alike), node, i) end
  end
end

-- For a list whose length the edit changed. Items that the game took out are left for new ones to replace.
---@package
---@param pair Proposal
---@param found Proposal[]
function Pairing:match_items(pair, found)
  local before = self.old.copies[pair.old]
  local after = self.new.copies[pair.new]
  local is_held = snapshot.items_of(pair.stand_in or type(pair.old) == "table" and pair.old or before)
  local old_items = {}
  for i = 1, length(before) do
    if is_held[before[i]] then old_items[#old_items + 1] = before[i] end
  end
  self:match_contents(old_items, table.move(after, 1, length(after), 1, {}), found, self.digest)
end

---@param version Snapshot
---@param node any
---@return any[]
local function node_keys(version, node)
  local keys = {}
  for key in next, version.copies[node] do
    if version.kinds[key] then keys[#keys + 1] = key end
  end
  contents.sort(keys, {}, version.copies)
  return keys
end

---@package
---@param pair Proposal
---@return Proposal[]
function Pairing:children_of(pair)
  if pair.children then return pair.children end
  local old = self.old
  local kind = self.old.kinds[pair.old]
  local children = {}
  local before = old.copies[pair.old]
  local after = self.new.copies[pair.new]
  local old_length = length(before)
  local new_length = length(after)
  local refilled = old_length ~= new_length and math.max(old_length, new_length) or 0
  local is_unsettled = refilled > 0
  pair.children = children
  for key, a in next, before do
    is_unsettled = is_unsettled or old.kinds[key] ~= nil
    local child = old.kinds[a]
      and not (type(key) == "number" and key >= 1 and key <= refilled and key % 1 == 0)
      and self:propose(a, after[key], key)
    if child then
      children[#children + 1] = child
      if old.kinds[a] == "table" and old.references[a] == 1 and type(key) ~= "number" then
        local current = snapshot.current(kind, pair.stand_in or pair.old, key)
        if type(current) == "table" and not old.kinds[current] then child.stand_in = current end
      end
    end
  end
  if refilled > 0 then self:match_items(pair, children) end
  if is_unsettled then self.unsettled[#self.unsettled + 1] = pair end
  return children
end

-- Looks below proposals before any is accepted, since a rival may lie deeper.
---@package
---@param start Proposal[]
function Pairing:explore(start)
  local queue = table.move(start, 1, #start, 1, {})
  for _, pair in ipairs(queue) do
    if not pair.children and #self.proposals[pair.old] + #self.proposals[pair.new] <= 2 * MAX_EXPLORED then
      local children = self:children_of(pair)
      table.move(children, 1, #children, #queue + 1, queue)
    end
  end
end

---@package
---@param pair Proposal
---@return boolean
function Pairing:is_open(pair)
  return not self.new_of[pair.old] and not self.old_of[pair.new]
end

---@package
---@param pair Proposal
---@return number
function Pairing:score_of(pair)
  local agreement = pair.votes / self.old.references[pair.old] + pair.votes / self.new.references[pair.new]
  pair.score = pair.score or math.min(agreement, 2) + similarity.of(self.old, pair.old, self.new, pair.new)
  return pair.score
end

---@package
---@param pair Proposal
---@return boolean
function Pairing:is_best(pair)
  for _, rivals in ipairs { self.proposals[pair.old], self.proposals[pair.new] } do
    for _, rival in ipairs(rivals) do
      if self:is_open(rival) and self:score_of(rival) > self:score_of(pair) then return false end
    end
  end
  return true
end

---@param key any
---@return string
local function order_text(key)
  return type(key) == "number" and string.format("%020.3f", key) or type(key) == "string" and key or ""
end

-- Accepts what it can of the proposals and of all below them: the uncontested first.
---@package
---@param queue Proposal[]
function Pairing:settle(queue)
  local contested = {}
  local function accept(pair)
    self.new_of[pair.old] = pair.new
    self.old_of[pair.new] = pair.old
    self.accepted[#self.accepted + 1] = pair
    local children = self:children_of(pair)
    table.move(children, 1, #children, #queue + 1, queue)
  end
  local function is_better(a, b)
    if a.score ~= b.score then return a.score > b.score end
    return order_text(a.order) < order_text(b.order)
  end

  self:explore(queue)
  while queue[1] or contested[1] do
    while queue[1] do
      local pair = table.remove(queue)
      if self:is_open(pair) and #self.proposals[pair.old] + #self.proposals[pair.new] == 2 then
        accept(pair)
      elseif self:is_open(pair) and not pair.is_queued then
        self:score_of(pair)
        pair.is_queued = true
        contested[#contested + 1] = pair
      end
    end
    table.sort(contested, is_better)
    local waiting = {}
    local count = #self.accepted
    for _, pair in ipairs(contested) do
      if self:is_open(pair) and self:is_best(pair) then
        accept(pair)
      else
        waiting[#waiting + 1] = pair
      end
    end
    contested = waiting
    -- What is left has only rivals that nothing accepted leads to.
    if count == #self.accepted then
      for _, pair in ipairs(contested) do
        if self:is_open(pair) then accept(pair) end
      end
      contested = {}
    end
  end
end

-- With shared nodes now paired, more items and keys can be told to be the same.
---@package
---@param ignores_code boolean Whether keys that differ only in their functions count as the same.
---@return Proposal[]
function Pairing:match_leftovers(ignores_code)
  local found = {}
  local function identity(node)
    return self.old_of[node] or self.new_of[node] and node
  end
  self.digest = similarity.digester(identity)
  local key_digest = ignores_code and similarity.digester(identity, true) or self.digest
  for _, pair in ipairs(self.unsettled) do
    if rawequal(self.new_of[pair.old], pair.new) then
      local before = self.old.copies[pair.old]
      local after = self.new.copies[pair.new]
      local keys = node_keys(self.old, pair.old)
      if length(before) ~= length(after) then self:match_items(pair, found) end
      self:match_contents(keys, node_keys(self.new, pair.new), found, key_digest)
      for _, key in ipairs(keys) do
        found[#found + 1] = self.new_of[key] and self:propose(before[key], after[self.new_of[key]], "")
      end
    end
  end
  return found
end

---@package
function Pairing:settle_leftovers()
  for _, ignores_code in ipairs { false, true } do
    repeat
      local count = #self.accepted
      self:settle(self:match_leftovers(ignores_code))
    until count == #self.accepted
  end
end

-- Whether two versions set a key to the same thing.
---@param a any
---@param b any
---@return boolean
function Pairing:is_same(a, b)
  return rawequal(a, self.old_of[b] or b) or type(a) == "number" and type(b) == "number" and a ~= a and b ~= b
end

-- What the game holds, once the reload is over, for a value of the new run.
---@param value any
---@return any
function Pairing:live(value)
  return self.new.kinds[value] ~= "function" and self.old_of[value] or value
end

-- For an object whose contents list its members: the old ones that the edit took out, and the new ones that it put in.
---@param before table
---@param after table
---@return any[] removed
---@return any[] added
function Pairing:membership_edits(before, after)
  local was_in = snapshot.items_of(before)
  local is_in = snapshot.items_of(after)
  local removed = {}
  local added = {}
  for _, item in ipairs(before) do
    if not is_in[self.new_of[item] or item] then removed[#removed + 1] = item end
  end
  for _, item in ipairs(after) do
    if not was_in[self:live(item)] then added[#added + 1] = item end
  end
  return removed, added
end

-- Proposes the variable behind each file-level local that was only renamed.
---@package
---@param renames table<string, table<string, string>>
---@param found Proposal[]
function Pairing:propose_renamed(renames, found)
  for file, new_names in next, renames do
    local before = self.old.copies[self.old.root.locals[file]] or {}
    local after = self.new.copies[self.new.root.locals[file]] or {}
    for old_name, new_name in next, new_names do
      if before[old_name] and after[new_name] then
        local old_cell = self.old.copies[before[old_name]][old_name]
        found[#found + 1] = self:propose(old_cell, self.new.copies[after[new_name]][new_name], new_name)
      end
    end
  end
end

---@param old Snapshot
---@param new Snapshot
---@param renames table<string, table<string, string>> For each file, the new names of its locals by the old.
---@return Pairing
return function(old, new, renames)
  local self = setmetatable({ old = old, new = new, old_of = {}, new_of = {}, accepted = {} }, Pairing)
  self.proposals = {}
  self.unsettled = {}
  self.same_variable = {}
  self.digest = similarity.digester(function() end)
  local found = { self:propose(old.root, new.root, "") }
  -- The roots are the same whatever a script has pointed at them.
  for name, root in next, old.root do
    self:propose(root, new.root[name], name).score = math.huge
  end
  self:propose_renamed(renames, found)
  self:settle(found)
  self:settle_leftovers()
  local count = #self.accepted
  pair_timers(self, function(a, b) self:settle { self:propose(a, b, BY_FUNCTION) } end)
  if #self.accepted > count then self:settle_leftovers() end
  return self
end
