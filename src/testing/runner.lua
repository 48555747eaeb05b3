-- Runs one suite. Each block, hook and test has the guard to itself, so one that hangs or fails stops no other.

local busted = require "testing.busted"
local check = require "script.support.check"
local files = require "script.stdlib.files"
local guard = require "script.support.guard"
local modules = require "script.stdlib.modules"
local native = require "script.vm.native"
local new_run = require("script.api.globals").new_run
local runs = require "script.support.runs"
local sims = require "testing.sim"
local spies = require "testing.spy"

---@alias EntryKind "test"|"block"|"insulated block"

---@class Block
---@field name string
---@field parent Block?
---@field entries { name: string, body: function?, kind: EntryKind }[]
---@field hooks table<string, function[]>

local HOOKS = { "before_each", "after_each", "setup", "teardown" }
local ALIASES = {
  context = "describe",
  expose = "describe",
  spec = "it",
  test = "it",
  lazy_setup = "setup",
  strict_setup = "setup",
  lazy_teardown = "teardown",
  strict_teardown = "teardown",
}
local MAX_DEPTH = 100

-- The block whose body is running.
---@type Block?
local open_block
-- What the running test has asked for.
---@type { is_pending: boolean, cleanups: function[] }?
local open_test

local PENDING = {}
---@type table<string, any>
local globals = {
  assert = require "testing.assert",
  match = require "testing.match",
  mock = spies.mock,
  sim = sims.sim,
  spy = spies.spy,
  stub = spies.stub,
}

---@param name string
---@return Block
local function block_for(name)
  if not open_block then
    check.fail(name, "can only be called in a describe or at the top level, not in a test or a hook")
  end
  return open_block --[[@as Block]]
end

---@param name string
---@param title any
---@param body any
---@param kind EntryKind
local function add_entry(name, title, body, kind)
  local entries = block_for(name).entries
  entries[#entries + 1] = { name = check.type(name, 1, title, "string"), body = body, kind = kind }
end

---@param title string
---@param body function
function globals.describe(title, body)
  add_entry("describe", title, check.type("describe", 2, body, "function"), "block")
end

-- A block whose changes to the globals and to `package.loaded` are undone at its end.
---@param title string
---@param body function
function globals.insulate(title, body)
  add_entry("insulate", title, check.type("insulate", 2, body, "function"), "insulated block")
end

---@param title string
---@param body function?
function globals.it(title, body)
  add_entry("it", title, check.optional(check.type, "it", 2, body, nil, "function"), "test")
end

---@param title string?
function globals.pending(title)
  if not open_test then return add_entry("pending", title, nil, "test") end
  open_test.is_pending = true
  error(PENDING)
end

---@param fn function
function globals.finally(fn)
  if not open_test then return check.fail("finally", "can only be called in a test") end
  table.insert(open_test.cleanups, 1, check.callable("finally", 1, fn))
end

for _, name in ipairs(HOOKS) do
  -- A hook may have a title, which is not shown.
  globals[name] = function(title, fn)
    table.insert(block_for(name).hooks[name], check.callable(name, 1, fn or title))
  end
end
for alias, name in next, ALIASES do
  globals[alias] = globals[name]
end
-- Tests always run in the order of the file.
function globals.randomize() end

---@param fn function
---@return Fault?
local function attempt(fn)
  local fault = guard.run(type(fn) == "function" and fn or function() fn() end)
  if fault and fault.kind == native.FaultKind.out_of_memory then collectgarbage() end
  if fault or not native.is_stopped() then return fault end
  return { message = native.main .. ": the test called os.exit", stack = {}, kind = native.FaultKind.script }
end

-- Runs them all, and returns the first fault.
---@param functions function[]
---@return Fault?
local function attempt_each(functions)
  local first
  for _, fn in ipairs(functions) do
    local fault = attempt(fn)
    first = first or fault
  end
  return first
end

---@param block Block?
---@return Fault?
local function run_before_each(block)
  return block and (run_before_each(block.parent) or attempt_each(block.hooks.before_each))
end

---@param block Block?
---@return Fault?
local function run_after_each(block)
  if not block then return nil end
  local own = attempt_each(block.hooks.after_each)
  local outer = run_after_each(block.parent)
  return own or outer
end

---@param block Block
---@param name string
---@param body function?
local function run_test(block, name, body)
  if not body then return sims.tools.report(name, nil, true, 0) end
  local start = native.clock()
  local test = { is_pending = false, cleanups = {} }
  open_test = test
  sims.tools.begin(name)
  local fault = run_before_each(block) or attempt(body)
  open_test = nil
  local cleanup_fault = attempt_each(test.cleanups)
  local hook_fault = run_after_each(block)
  fault = not test.is_pending and fault or cleanup_fault or hook_fault
  sims.tools.report(name, fault, test.is_pending, native.clock() - start)
end

-- Returns a function that puts a table's fields back as they are now.
---@param fields table
---@return fun()
local function restorer_of(fields)
  local saved = {}
  for key, value in next, fields do
    saved[key] = value
  end
  return function()
    for key in next, fields do
      rawset(fields, key, nil)
    end
    for key, value in next, saved do
      rawset(fields, key, value)
    end
  end
end

---@param parent Block?
---@param name string
---@param body function
---@param depth integer
local function run_block(parent, name, body, depth)
  local block = { name = name, parent = parent, entries = {}, hooks = {} }
  local filter = sims.tools.filter
  for _, hook in ipairs(HOOKS) do
    block.hooks[hook] = {}
  end
  open_block = block
  local fault = attempt(depth < MAX_DEPTH and body or function() error("describe is nested more than 100 deep") end)
  open_block = nil
  if fault then return sims.tools.report(parent and name or "loading the file", fault, false, 0) end

  local prefix = name == "" and "" or name .. " "
  fault = attempt_each(block.hooks.setup)
  if fault then sims.tools.report(prefix .. "setup", fault, false, 0) end
  for _, entry in ipairs(fault and {} or block.entries) do
    if entry.kind == "insulated block" then
      local restore_globals = restorer_of(runs.current.env)
      local restore_modules = restorer_of(runs.current.loaded)
      run_block(block, prefix .. entry.name, entry.body, depth + 1)
      restore_globals()
      restore_modules()
    elseif entry.kind == "block" then
      run_block(block, prefix .. entry.name, entry.body, depth + 1)
    elseif not filter or string.find(prefix .. entry.name, filter, 1, true) then
      run_test(block, prefix .. entry.name, entry.body)
    end
  end
  fault = attempt_each(block.hooks.teardown)
  if fault then sims.tools.report(prefix .. "teardown", fault, false, 0) end
end

local entries = {}

---@param tools table<string, any>
function entries.main(tools)
  local run = new_run()
  sims.tools = tools
  files.root = tools.root
  run.is_starting = false
  busted.install(run, globals)
  for name, value in next, globals do
    run.env[name] = value
  end
  runs.enter(run)
  local function load_suite()
    busted.configure(run)
    modules.run_main()
  end
  run_block(nil, "", load_suite, 0)
end

return entries
