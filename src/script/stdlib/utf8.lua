-- Lua 5.3's `utf8` library.

local check = require "script.support.check"

local byte = string.byte

local LARGEST = 0x10ffff
-- By a sequence's length: the bits that mark its first byte, and the least code point that needs it.
local MARKS = { 0, 0xc0, 0xe0, 0xf0 }
local LEAST = { 0, 0x80, 0x800, 0x10000 }

-- A pattern ends at a zero byte, so this spells that another way.
local utf8 = { charpattern = "[%z\x01-\x7f\xc2-\xf4][\x80-\xbf]*" }

---@param text string
---@param at integer
---@return boolean
local function continues(text, at)
  local code = byte(text, at)
  return code ~= nil and code >= 0x80 and code < 0xc0
end

-- The code point that starts here and where the next starts, or nothing if the bytes are not UTF-8.
---@param text string
---@param at integer
---@return integer?, integer?
local function decode(text, at)
  local first = byte(text, at)
  local length = first < 0x80 and 1 or first < 0xc0 and 0 or first < 0xe0 and 2 or first < 0xf0 and 3 or 4
  if length == 0 then return nil end
  local code = first - MARKS[length]
  for next_at = at + 1, at + length - 1 do
    if not continues(text, next_at) then return nil end
    code = code * 64 + byte(text, next_at) - 0x80
  end
  if code < LEAST[length] or code > LARGEST then return nil end
  return code, at + length
end

---@param name string
---@param arg integer
---@param text any
---@return string
local function read_text(name, arg, text)
  return type(text) == "number" and tostring(text) or check.type(name, arg, text, "string")
end

-- A position, which counts from the end if it is negative.
---@param name string
---@param arg integer
---@param position any
---@param default integer
---@param text string
---@return integer
local function read_position(name, arg, position, default, text)
  position = check.optional(check.whole, name, arg, position, default, -2 ^ 53, 2 ^ 53)
  return position >= 0 and position or math.max(0, #text + position + 1)
end

---@param ... integer
---@return string
function utf8.char(...)
  local codes = { ... }
  local characters = {}
  for i = 1, select("#", ...) do
    local code = check.whole("utf8.char", i, codes[i], 0, LARGEST)
    local tail = ""
    local length = 1
    while LEAST[length + 1] and codes[i] >= LEAST[length + 1] do
      tail = string.char(0x80 + code % 64) .. tail
      code = math.floor(code / 64)
      length = length + 1
    end
    characters[i] = string.char(MARKS[length] + code) .. tail
  end
  return table.concat(characters)
end

---@param text string
---@param at integer
---@return integer?, integer?
local function next_code(text, at)
  at = at > 0 and select(2, decode(text, at)) or 1
  if at > #text then return nil end
  local code, after = decode(text, at)
  if not after or continues(text, after) then check.fail("utf8.codes", "invalid UTF-8 code") end
  return at, code
end

---@param text string
---@return function, string, integer
function utf8.codes(text)
  return next_code, read_text("utf8.codes", 1, text), 0
end

---@param text string
---@param first integer?
---@param last integer?
---@return integer ...
function utf8.codepoint(text, first, last)
  local name = "utf8.codepoint"
  local codes = {}
  text = read_text(name, 1, text)
  local at = read_position(name, 2, first, 1, text)
  last = read_position(name, 3, last, at, text)
  if at < 1 or last > #text then check.fail(name, "the position is out of range") end
  while at <= last do
    local code, after = decode(text, at)
    codes[#codes + 1] = code or check.fail(name, "invalid UTF-8 code")
    at = after --[[@as integer]]
  end
  return unpack(codes)
end

---@param text string
---@param first integer?
---@param last integer?
---@return integer? count
---@return integer? invalid_at
function utf8.len(text, first, last)
  local name = "utf8.len"
  local count = 0
  text = read_text(name, 1, text)
  local at = read_position(name, 2, first, 1, text)
  last = read_position(name, 3, last, -1, text)
  if at < 1 or at > #text + 1 or last > #text then check.fail(name, "the position is out of the string") end
  while at <= last do
    local _, after = decode(text, at)
    if not after then return nil, at end
    at = after
    count = count + 1
  end
  return count
end

---@param text string
---@param count integer
---@param from integer?
---@return integer?
function utf8.offset(text, count, from)
  local name = "utf8.offset"
  text = read_text(name, 1, text)
  count = check.whole(name, 2, count, -2 ^ 53, 2 ^ 53)
  local at = read_position(name, 3, from, count >= 0 and 1 or #text + 1, text)
  if at < 1 or at > #text + 1 then check.fail(name, "the position is out of range") end
  if count ~= 0 and continues(text, at) then check.fail(name, "the initial position is a continuation byte") end
  local step = count > 0 and 1 or -1
  for _ = count > 0 and 2 or 1, math.abs(count) do
    if at + step < 1 or at + step > #text + 1 then return nil end
    repeat
      at = at + step
    until at == 1 or not continues(text, at)
  end
  while at > 1 and continues(text, at) do
    at = at - 1
  end
  return at
end

return utf8
