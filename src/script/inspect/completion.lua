-- The names that the console offers. Runs none of a script's code.

local eval = require "script.inspect.eval"
local hints = require "script.support.hints"

local completion = {}

-- The names that could replace the last word of a text such as `print(hero.v` or `enemies[1].h`, in order.
---@param text string
---@return string[]
function completion.names(text)
  local chain, start = string.match(text, "([%w_.:%[%]]-)([%w_]*)$")
  -- What follows an open bracket or `..` starts afresh.
  chain = string.gsub(string.gsub(chain, "^.*%.%.", ""), "^.*%[([^%]]*)$", "%1")
  local owner = eval.variables()
  for key in string.gmatch(chain, "[%w_]+") do
    owner = hints.field_of(owner, tonumber(key) or key)
  end
  local names = {}
  local is_listed = {}
  for _, source in ipairs(hints.tables_behind(owner)) do
    for name in next, source do
      local is_name = type(name) == "string" and string.find(name, "^[%a_][%w_]*$")
      if is_name and string.sub(name, 1, #start) == start and not is_listed[name] then
        is_listed[name] = true
        names[#names + 1] = name
      end
    end
  end
  table.sort(names)
  return names
end

return completion
