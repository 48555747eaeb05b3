-- Pictures and maps that are typed as text.

local check = require "script.support.check"

local CHARACTER = "[^\x80-\xbf][\x80-\xbf]*"

local grid = {}

---@param a string
---@param b string
---@return string
local function common_start(a, b)
  local length = 0
  while length < #a and string.byte(a, length + 1) == string.byte(b, length + 1) do
    length = length + 1
  end
  return string.sub(a, 1, length)
end

-- The rows, without their common indentation and the blank lines around them, and the length of the longest.
---@param name string
---@param text any
---@param legend table Spaces at the end of a row count only if this lists the space.
---@return string[] rows
---@return integer columns
function grid.read(name, text, legend)
  local rows = {}
  local last = 0
  local indent = nil
  text = string.gsub(string.gsub(check.type(name, 'option "text"', text, "string"), "^\xef\xbb\xbf", ""), "\r\n?", "\n")
  for line in string.gmatch(text .. "\n", "([^\n]*)\n") do
    local filled = string.match(line, "^.*[^ \t]")
    if filled then
      local own = string.match(line, "^[ \t]*")
      indent = common_start(indent or own, own)
      last = #rows + 1
    end
    if indent then rows[#rows + 1] = legend[" "] ~= nil and line or filled or "" end
  end
  if not indent then check.fail(name, 'option "text" is blank') end
  local columns = 0
  for row = #rows, 1, -1 do
    rows[row] = row <= last and string.sub(rows[row], #indent + 1) or nil
    columns = math.max(columns, select(2, string.gsub(rows[row] or "", CHARACTER, "")))
  end
  return rows, columns
end

-- Calls `visit` for each character, with columns and rows from 1.
---@param rows string[]
---@param visit fun(character: string, column: integer, row: integer)
function grid.each(rows, visit)
  for row, line in ipairs(rows) do
    local column = 0
    for character in string.gmatch(line, CHARACTER) do
      column = column + 1
      visit(character, column, row)
    end
  end
end

-- A key of a palette or a legend. A digit may be written as a number.
---@param name string
---@param option string
---@param key any
---@return string
function grid.character(name, option, key)
  local character = type(key) == "number" and tostring(key) or key
  if type(character) ~= "string" or string.match(character, CHARACTER) ~= character then
    check.wrong(name, "each key of " .. option, "one character", key)
  end
  return character
end

return grid
