-- Makes the functions that read a hot call's arguments. Each is declared once, as a list of rules. From those this
-- writes Lua, which LuaJIT compiles into its caller. Lua 5.2 also follows the same rules in C, in `readers.c`, and runs
-- the Lua only for a value that needs `otherwise`.

local dialect = require "script.vm.dialect"

local format = string.format

-- What a value may be. The first of these that applies gives the result.
---@class Rule
---@field default any The result for nil: a number or a boolean.
---@field low number? With `high`, the numbers that are their own result.
---@field high number?
---@field max_low_word integer? Such a number must also be whole, and its low 32 bits no more than this.
---@field known table? The results for other values. It may change, but not be replaced.
---@field otherwise (fun(name: string, arg: Argument, value: any): any)? With none, any value is its own result.
---@field key string? The name of an option.

local readers = {}

-- A copy of a rule, with more fields.
---@param rule Rule
---@param fields Rule
---@return Rule
function readers.with(rule, fields)
  local copy = {}
  for _, source in ipairs { rule, fields } do
    for key, value in next, source do
      copy[key] = value
    end
  end
  return copy
end

-- The statement that replaces the variable `value` with its result.
---@param rule Rule
---@param label string An expression for the argument, for an error.
---@return string
local function statement_for(rule, label)
  local branches = {}
  if rule.low then
    local test = 'type(value) == "number" and value >= low and value <= high'
    if rule.max_low_word then
      test = test .. " and value == floor(value) and value % 2 ^ 32 <= " .. rule.max_low_word
    end
    branches[#branches + 1] = test .. " then"
  end
  if rule.default ~= nil then branches[#branches + 1] = "value == nil then value = default" end
  if rule.known then branches[#branches + 1] = "known[value] ~= nil then value = known[value]" end
  if rule.otherwise then branches[#branches + 1] = "true then value = otherwise(name, " .. label .. ", value)" end
  return #branches > 0 and "if " .. table.concat(branches, " elseif ") .. " end" or ""
end

-- `opening` has the function's parameters and its first statements, and `$` in it stands for the list of values.
---@param mode "value"|"arguments"|"options"
---@param rules Rule[]
---@param opening string
---@param name string?
---@param check_keys function?
---@return function
local function compile(mode, rules, opening, name, check_keys)
  local upvalues = { "local rules, name, check_keys, type, floor = ..." }
  local statements = {}
  local values = {}
  for index, rule in ipairs(rules) do
    local numbered = { value = "value" .. index }
    for _, field in ipairs { "default", "low", "high", "known", "otherwise" } do
      numbered[field] = field .. index
      upvalues[#upvalues + 1] = format("local %s = rules[%d].%s", numbered[field], index, field)
    end
    local statement = string.gsub(statement_for(rule, "$"), "%a+", numbered)
    local label = mode == "value" and "arg" or rule.key and format("'option %q'", rule.key) or tostring(index)
    if rule.key then statement = format("local %s = options.%s %s", numbered.value, rule.key, statement) end
    statements[index] = string.gsub(statement, "%$", label)
    values[index] = numbered.value
  end
  local list = table.concat(values, ", ")
  local body = string.gsub(opening, "%$", list) .. " " .. table.concat(statements, " ") .. " return " .. list
  local text = table.concat(upvalues, " ") .. " return function" .. body .. " end"
  local reader = assert(load(text, "=[carom reader]"))(rules, name, check_keys, type, math.floor)
  dialect.attach_rules(reader, mode, rules)
  return reader
end

-- A reader of one value, for any call.
---@param rule Rule
---@return fun(name: string, arg: Argument, value: any): any
function readers.value(rule)
  return compile("value", { rule }, "(name, arg, $)")
end

-- A reader that takes the arguments of one call, and returns their results. It must be given every one, nil or not.
---@param name string
---@param rules Rule[]
---@return function
function readers.arguments(name, rules)
  return compile("arguments", rules, "($)", name)
end

-- A reader that takes a table of options, and returns the result for each rule's `key`.
---@param name string
---@param rules Rule[]
---@param check_keys fun(options: any) Fails unless that is a table with only those keys.
---@return function
function readers.options(name, rules, check_keys)
  return compile("options", rules, "(options) check_keys(options)", name, check_keys)
end

return readers
