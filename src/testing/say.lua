-- `say`, the table of messages that a registered assertion names its own by.

local say = {}
local texts = { en = {} }
local namespace = "en"
local fallback = "en"

---@param name string
function say.set_namespace(_, name)
  namespace = name
  texts[name] = texts[name] or {}
end

---@param name string
function say.set_fallback(_, name)
  fallback = name
  texts[name] = texts[name] or {}
end

---@param key string
---@param text string
function say.set(_, key, text) texts[namespace][key] = text end

---@param key string
---@param arguments table?
---@return string?
local function message(_, key, arguments)
  local text = texts[namespace][key] or texts[fallback][key]
  local index = 0
  local function next_argument(letter)
    if letter == "%" then return letter end
    index = index + 1
    return tostring((arguments or {})[index])
  end
  return text and (string.gsub(text, "%%([%a%%])", next_argument))
end

return setmetatable(say, { __call = message })
