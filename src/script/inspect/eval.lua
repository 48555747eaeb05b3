-- Runs a test's or the console's code inside a game.

local check = require "script.support.check"
local data = require "script.support.data"
local heap = require "script.support.heap"
local inspect = require("script.api.data").globals.carom.inspect
local native = require "script.vm.native"
local ordered = require "script.support.ordered"
local runs = require "script.support.runs"

-- Whether two locals hold the same table or function, as when two files require one module.
---@param a function
---@param b function
---@return boolean
local function is_same_module(a, b)
  local value = select(2, debug.getupvalue(a, 1))
  local other = select(2, debug.getupvalue(b, 1))
  return rawequal(value, other) and heap.IS_REFERENCE[type(value)]
end

-- The main file's local comes first, then a global, then a module's local.
---@param name any
---@return function? closure
local function local_named(name)
  local run = runs.current
  local own = run.locals[native.main] and run.locals[native.main][name]
  if own or rawget(run.env, name) ~= nil then return own end
  local first
  for _, file in ipairs(ordered.keys(run.locals)) do
    local closure = run.locals[file][name]
    if closure and first and not is_same_module(run.locals[first][name], closure) then
      local problem = "%s is a local of both %s and %s; choose one, as in locals(%q).%s"
      error(string.format(problem, name, first, file, first, name), 0)
    end
    first = first or closure and file
  end
  return first and run.locals[first][name]
end

-- The file-level locals of one file, as a table that can be read and assigned to.
---@param file string
---@return table
local function locals_of(file)
  local all = runs.current.locals
  local closures = all[native.normalized(check.type("locals", 1, file, "string"))]
  if not closures then
    check.fail("locals", "the game has no file " .. check.shown(file) .. check.suggestion(file, all))
  end
  local function closure_of(name)
    return closures[name] or check.fail("locals", string.format("%s has no local %s", file, check.shown(name)))
  end
  return setmetatable({}, {
    __index = function(_, name) return (select(2, debug.getupvalue(closure_of(name), 1))) end,
    __newindex = function(_, name, value) debug.setupvalue(closure_of(name), 1, value) end,
    __metatable = "locals",
  })
end

local scope = setmetatable({}, {
  __index = function(_, name)
    local closure = local_named(name)
    if closure then return (select(2, debug.getupvalue(closure, 1))) end
    if name == "locals" and rawget(runs.current.env, name) == nil then return locals_of end
    return runs.current.env[name]
  end,
  __newindex = function(_, name, value)
    local closure = local_named(name)
    if closure then
      debug.setupvalue(closure, 1, value)
    else
      runs.current.env[name] = value
    end
  end,
  __metatable = "scope",
})
runs.shared[scope] = true

local eval = { scope = scope }

-- Every name in the scope, with its value.
---@return table
function eval.variables()
  local run = runs.current
  local variables = {}
  for name, value in next, run.env do
    variables[name] = value
  end
  for _, file in ipairs(ordered.keys(run.locals)) do
    for name, closure in next, run.locals[file] do
      local is_first = file == native.main or variables[name] == nil
      if is_first then variables[name] = select(2, debug.getupvalue(closure, 1)) end
    end
  end
  return variables
end

---@param code string An expression, or statements.
---@param chunk_name string
---@param env table
---@return function
function eval.compile(code, chunk_name, env)
  local chunk, message = load("return " .. code, chunk_name, "t", env)
  if not chunk then
    chunk, message = load(code, chunk_name, "t", env)
  end
  return chunk or error(message, 0)
end

-- Runs a test's code. The argument and the results are encoded as saved data is.
---@param code string
---@param encoded_argument string
---@return string results
function eval.run(code, encoded_argument)
  local chunk = eval.compile(code, "=[eval]", scope)
  local is_valid, argument = data.decode(encoded_argument)
  if not is_valid then argument = nil end
  return data.encode("sim", "the result", table.pack(chunk(argument)), true)
end

-- Runs a line of the console, and returns its results as text.
---@param line string
---@return string
function eval.run_line(line)
  local results = table.pack(eval.compile(line, "=[console]", scope)(nil))
  for index = 1, results.n do
    results[index] = inspect(results[index])
  end
  return table.concat(results, "\t")
end

return eval
