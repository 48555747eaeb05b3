-- busted's chains of words, such as `assert.are_not.same` and `match.is_ref`, and the register of what each word means.

local check = require "script.support.check"

local words = {}

-- What the modifiers of a chain have said. `mod` is false once it is negated. The names are luassert's.
---@alias ChainState { mod: boolean, payload: any, failure_message: any }
-- A modifier that `is_bare` takes no argument.
---@alias Word { name: string, callback: function, is_bare: boolean? }
---@alias Phrase { word: Word?, modifiers: Word[], unknown: string? }

---@type table<string, table<string, Word>>
local known = { assertion = {}, matcher = {}, modifier = {} }
---@type table<string, Phrase>
local phrases = {}

-- Without a word, removes the names.
---@param kind string
---@param names string With spaces between.
---@param word table?
function words.define(kind, names, word)
  known[kind] = known[kind] or {}
  phrases = {}
  for name in string.gmatch(string.lower(names), "%S+") do
    known[kind][name] = word and setmetatable({ name = name }, { __index = word })
  end
end

-- The longest known word that the tokens from `first` on begin with.
---@param kind string
---@param tokens string[]
---@param first integer
---@return Word?, integer last
local function longest_word(kind, tokens, first)
  for last = #tokens, first, -1 do
    local name = table.concat(tokens, "_", first, last)
    local word = known[kind][name] or known.modifier[name]
    if word then return word, last end
  end
  return nil, #tokens
end

---@param kind string
---@param text string Such as "is_not_same".
---@return Phrase
local function parse(kind, text)
  local tokens = {}
  local phrase = { modifiers = {} }
  local first = 1
  for token in string.gmatch(text, "[^_]+") do
    tokens[#tokens + 1] = token
  end
  while tokens[first] do
    local word, last = longest_word(kind, tokens, first)
    if not word then
      phrase.unknown = table.concat(tokens, "_", phrase.word and phrase.start or first)
    elseif known[kind][word.name] then
      phrase.word = word
      phrase.start = first
    else
      table.insert(phrase.modifiers, word)
    end
    first = last + 1
  end
  return phrase
end

-- `finish` is given the chain's own word, or nil if the chain is called with none and no modifier takes an argument.
---@param kind string
---@param name string The chain as it was written.
---@param finish fun(word: Word?, name: string, state: ChainState, ...): any
---@param state ChainState?
---@param text string? The words that `state` does not yet hold.
---@return table
function words.chain(kind, name, finish, state, text)
  state = state or { mod = true }
  text = text or ""
  local function follow(links, key)
    links[key] = words.chain(kind, name .. "." .. tostring(key), finish, state, text .. "_" .. tostring(key):lower())
    return links[key]
  end
  local function call(_, ...)
    local phrase = phrases[kind .. text] or parse(kind, text)
    phrases[kind .. text] = phrase
    if phrase.unknown then
      check.fail(name, "no such " .. kind .. check.suggestion(phrase.unknown, known[kind]))
    end
    local modifiers = {}
    local has_more = false
    for key, value in next, state do
      modifiers[key] = value
    end
    for _, modifier in ipairs(phrase.modifiers) do
      modifier.callback(modifiers, phrase.word and { n = 0 } or table.pack(...), 1)
      has_more = has_more or not modifier.is_bare
    end
    if has_more and not phrase.word then return words.chain(kind, name .. "(...)", finish, modifiers) end
    return finish(phrase.word, name, modifiers, ...)
  end
  return setmetatable({}, { __index = follow, __call = call })
end

words.define("modifier", "is are was has does", { is_bare = true, callback = function() end })
words.define("modifier", "not no", { is_bare = true, callback = function(state) state.mod = not state.mod end })
words.define("modifier", "message", { callback = function(state, arguments) state.failure_message = arguments[1] end })

return words
