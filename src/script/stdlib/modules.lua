-- Compiling the script's files: the main file, `load`, `loadfile` and `dofile`.

local check = require "script.support.check"
local dialect = require "script.vm.dialect"
local files = require "script.stdlib.files"
local native = require "script.vm.native"
local runs = require "script.support.runs"
local sources = require "script.support.sources"

local format = string.format

local modules = {
  -- The functions that stand for whole files.
  ---@type table<function, boolean>
  top_levels = setmetatable({}, { __mode = "k" }),
}

local HINTS = {
  { "%z", "the line has a zero byte, as UTF-16 does: save the file as UTF-8" },
  { "//", "this Lua has no //: write math.floor(a / b), and -- for a comment" },
  { "[-+*/%%^.]=", "this Lua has no += or its like: write x = x + 1" },
  { "[&|]", "this Lua has no & or |: write and, or, bit.band(a, b) or bit.bor(a, b)" },
  { "<<", "this Lua has no <<: write bit.lshift(a, n)" },
  { ">>", "this Lua has no >>: write bit.rshift(a, n)" },
  { "~[^=]", "this Lua has no ~: write bit.bxor(a, b) or bit.bnot(a)" },
  { "!", "write ~= for != and not for !" },
  { "<%s*c[ol][no]s[te]%s*>", "this Lua has no <const> or <close>" },
}

---@param message string
---@param text string
---@return string
local function with_hint(message, text)
  local line = sources.line_of(text, tonumber(string.match(message, ":(%d+): "))) or ""
  local code = string.gsub(string.gsub(string.gsub(line, '%b""', ""), "%b''", ""), "%-%-.*", "")
  for _, hint in ipairs(HINTS) do
    if string.find(code, hint[1]) then return message .. "; " .. hint[2] end
  end
  return message
end

-- A text that has not changed is not compiled again, so a reload leaves its functions' code as it is.
---@param key string
---@param file string
---@param bytes string
---@param wants_locals boolean
---@return Source?
---@return string? message
local function source_of(key, file, bytes, wants_locals)
  local text, why = native.cleaned_source(bytes)
  if not text then return nil, format("%s:1: %s", file, why) end
  local known = runs.current.sources[key] or runs.current.earlier_sources[key]
  if known and known.text == text then return known end

  -- A source outlives its run, and so must not hold that run's globals.
  local chunk, message = load(text, "@" .. file, "t", {})
  if not chunk then
    return nil, with_hint(message --[[@as string]], text)
  end
  local exposing = wants_locals and load(native.exposing_locals(text), "@" .. file, "t", {}) or nil
  return { key = key, file = file, text = text, chunk = exposing or chunk, exposes_locals = exposing ~= nil }
end

-- The version that a file has now. If the file is gone, there is neither that nor a message.
---@param old Source
---@return Source?
---@return string? message
function modules.compile_again(old)
  local bytes = native.read_file(old.file)
  if not bytes then return nil end
  return source_of(old.key, old.file, bytes, old.exposes_locals)
end

-- With `locals`, running the chunk fills that with a closure over each of its file-level locals.
---@param file string
---@param bytes string
---@param locals table<string, function>?
---@return function?
---@return string? message
local function compile(file, bytes, locals)
  local env = runs.current.env
  if native.trusted and string.byte(bytes) == 27 then return load(bytes, "@" .. file, "b", env) end
  local source, message = source_of((locals and "module " or "chunk ") .. file, file, bytes, locals ~= nil)
  if not source then return nil, message end
  if native.is_reloadable then runs.current.sources[source.key] = source end

  local chunk = setfenv(dialect.new_closure(source.chunk, source.chunk, {}), env)
  if not (locals and source.exposes_locals) then return chunk end
  local top_level = chunk(function(closures)
    for name, closure in next, closures do
      locals[name] = closure
    end
  end)
  modules.top_levels[top_level] = true
  return top_level
end

-- The file as a function, whose file-level locals a reload and a test can see.
---@param file string
---@param bytes string
---@return function
function modules.compile_file(file, bytes)
  local locals = {}
  local chunk, message = compile(file, bytes, locals)
  if not chunk then error(message, 0) end
  runs.current.locals[file] = locals
  return chunk
end

function modules.run_main()
  modules.compile_file(native.main, check.succeeded("carom", native.read_file(native.main)))()
end

---@param chunk string|function
---@param name string?
---@param mode string?
---@param env table?
---@return function?, string?
function modules.load(chunk, name, mode, env)
  if type(chunk) ~= "string" then check.type("load", 1, chunk, "function") end
  name = check.optional(check.type, "load", 2, name, nil, "string")
  env = check.optional(check.type, "load", 4, env, runs.current.env, "table")
  return load(chunk, name, native.trusted and mode or "t", env)
end

---@param path string
---@param _ string?
---@param env table?
---@return function?, string?
function modules.loadfile(path, _, env)
  local bytes, problem = files.read(check.type("loadfile", 1, path, "string"))
  env = check.optional(check.type, "loadfile", 3, env, runs.current.env, "table")
  if not bytes then return nil, problem end
  local chunk, message = compile(native.normalized(path), bytes)
  return chunk and setfenv(chunk, env), message
end

---@param path string
---@return any ...
function modules.dofile(path)
  local bytes = check.succeeded("dofile", files.read(check.type("dofile", 1, path, "string")))
  local chunk, message = compile(native.normalized(path), bytes --[[@as string]])
  if not chunk then error(message, 0) end
  return chunk()
end

return modules
