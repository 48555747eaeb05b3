-- `require`, `module` and the `package` table.

local check = require "script.support.check"
local files = require "script.stdlib.files"
local modules = require "script.stdlib.modules"
local native = require "script.vm.native"
local runs = require "script.support.runs"

local format = string.format

local packages = {}

local TABLE_EXTRAS = { ["table.new"] = "new", ["table.clear"] = "clear" }
local PRIVILEGED = check.names "ffi jit jit.opt jit.util jit.profile string.buffer"

---@param field string
---@param kind type
---@return any
local function setting(field, kind)
  return check.type("require", "package." .. field, runs.current.library.package[field], kind)
end

-- The game's own file comes first, so that nothing in the save folder takes a module's place.
---@param file string
---@return string? bytes
---@return string? problem
local function read_module(file)
  local bytes = not files.versions[file] and native.read_file(file)
  if bytes then return bytes end
  return files.read_own(file)
end

---@param stem string
---@param templates string
---@return string? file
---@return string bytes_or_problems
local function search(stem, templates)
  local problems = ""
  for _, folder in ipairs { "", files.root } do
    for template in string.gmatch(templates, "[^;]+") do
      local file = folder .. string.gsub(template, "%?", function() return stem end)
      local bytes, problem = read_module(native.normalized(file))
      if bytes then return file, bytes end
      local hint = native.absent_file_hint(native.normalized(file))
      problems = problems .. (hint and format("\n\tno file '%s'%s", file, hint) or "\n\t" .. problem)
    end
  end
  return nil, problems
end

---@param name string
---@param templates string
---@param separator string?
---@param replacement string?
---@return string?, string?
local function searchpath(name, templates, separator, replacement)
  check.type("package.searchpath", 1, name, "string")
  separator = check.type("package.searchpath", 3, separator or ".", "string")
  replacement = check.type("package.searchpath", 4, replacement or "/", "string")
  local pattern = string.gsub(separator, "%p", "%%%0")
  local stem = separator == "" and name or string.gsub(name, pattern, function() return replacement end)
  local file, problems = search(stem, check.type("package.searchpath", 2, templates, "string"))
  if file then return file end
  return nil, problems
end

---@param name string
---@return any
local function load_builtin(name)
  if name == "ffi" then return require("script.stdlib.trusted").ffi end
  local value = require(name)
  if TABLE_EXTRAS[name] then runs.current.library.table[TABLE_EXTRAS[name]] = value end
  if type(value) == "table" then runs.shared[value] = true end
  return value
end

---@param name string
---@return function|string
local function find_preloaded(name)
  local loader = setting("preload", "table")[name]
  if loader ~= nil then return loader end
  if PRIVILEGED[name] and not native.trusted then return format("\n\t%q needs --trust", name) end
  if TABLE_EXTRAS[name] or PRIVILEGED[name] then return load_builtin end
  return format("\n\tno field package.preload['%s']", name)
end

-- As in LuaJIT, each dot in a name stands for a slash. Failing that, a name that has a slash or ends in `.lua` is a
-- path.
---@param name string
---@return function|string
local function find_file(name)
  local way_up, rest = string.match(name, "^([./\\]*[/\\])(.*)")
  local as_module = (way_up or "") .. string.gsub(rest or name, "%.", "/")
  local as_path = string.gsub(name, "%.lua$", "")
  if not string.find(as_path, "[/\\]") then as_path = string.gsub(as_path, "%.", "/") end
  local file, found = search(as_module, setting("path", "string"))
  if not file and as_path ~= as_module then
    local problems = found
    file, found = search(as_path, setting("path", "string"))
    found = file and found or problems .. found
  end
  return file and modules.compile_file(native.normalized(file), found) or found
end

---@param name string
---@return function|string|nil
local function find_native(name)
  if not native.trusted then return nil end
  local library, problems = package.searchpath(name, native.path_of "?.so;" .. setting("cpath", "string"))
  if not library then return problems end
  local entry = "luaopen_" .. string.gsub(string.gsub(name, "^[^-]*%-", ""), "%.", "_")
  return (check.succeeded("require", package.loadlib(library, entry)))
end

---@return table
local function load_utf8()
  local utf8 = {}
  for key, value in next, require "script.stdlib.utf8" do
    utf8[key] = value
  end
  return utf8
end

-- The last searcher, so that a game's own module of the same name comes first.
---@param name string
---@return function?
local function find_bundled(name)
  return name == "utf8" and load_utf8 or nil
end

---@param name string
---@return function
local function find_loader(name)
  local problems = {}
  for _, searcher in ipairs(setting("loaders", "table")) do
    local loader = searcher(name)
    if type(loader) == "function" then return loader end
    if type(loader) == "string" then problems[#problems + 1] = loader end
  end
  error(format("%smodule '%s' not found:%s", check.where(), name, table.concat(problems)), 0)
end

-- A loop is found on the stack, since a mark would outlast a module that fails.
---@param name string
---@return any
local function load_module(name)
  local run = runs.current
  for level = 2, 1000 do
    local frame = debug.getinfo(level, "f")
    if not frame then break end
    if frame.func == load_module and select(2, debug.getlocal(level, 1)) == name then
      check.fail("require", format("module %s requires itself, directly or through another", check.shown(name)))
    end
  end
  run.loaded[name] = nil
  local value = find_loader(name)(name)
  if value ~= nil or run.loaded[name] == nil then run.loaded[name] = value == nil or value end
  return run.loaded[name]
end

---@param name string
---@return any
function packages.require(name)
  local run = runs.current
  if run.loaded[check.type("require", 1, name, "string")] then return run.loaded[name] end
  if run.is_starting or not run.watch_definitions then return load_module(name) end

  -- A module that is first needed during play joins what the next reload is compared with.
  local generator = native.GeneratorState.new()
  native.generator_state("require", generator, native.NONE)
  local add_to_base = run.watch_definitions(run)
  run.is_starting = true
  local is_loaded, value = pcall(load_module, name)
  run.is_starting = false
  if not is_loaded then error(value, 0) end
  add_to_base()
  for _, module in ipairs(run.late_modules) do
    if module.name == name then return value end
  end
  run.late_modules[#run.late_modules + 1] = { name = name, generator = generator }
  return value
end

-- Lua 5.1's way to declare a module: a table under a global name, which becomes the caller's environment.
---@param name string
---@param ... fun(module: table)
function packages.module(name, ...)
  local run = runs.current
  local caller = debug.getinfo(2, "f")
  if not (caller and runs.is_script(caller.func)) then check.fail("module", "must be called by a Lua function") end
  local module = run.loaded[check.type("module", 1, name, "string")]
  if type(module) ~= "table" then
    module = run.env
    for part in string.gmatch(name, "[^.]+") do
      if rawget(module, part) == nil then module[part] = {} end
      module = rawget(module, part)
      if type(module) ~= "table" then check.fail("module", format("name conflict for module '%s'", name)) end
    end
    run.loaded[name] = module
  end
  if module._NAME == nil then
    module._M = module
    module._NAME = name
    module._PACKAGE = string.match(name, "^.*%.") or ""
  end
  setfenv(caller.func, module)
  for index, option in ipairs { ... } do
    check.callable("module", index + 1, option)(module)
  end
end

---@param module table
local function seeall(module)
  local metatable = debug.getmetatable(check.type("package.seeall", 1, module, "table")) or {}
  metatable.__index = runs.current.env
  debug.setmetatable(module, metatable)
end

-- A `package` table for one run of the top level.
---@param loaded table<string, any>
---@return table
function packages.new(loaded)
  local loaders = { find_preloaded, find_file, find_native, find_bundled }
  return {
    loaded = loaded,
    preload = {},
    loaders = loaders,
    searchers = loaders,
    path = "?.lua;?/init.lua",
    cpath = native.trusted and package.cpath or "",
    config = native.trusted and package.config or "/\n;\n?\n!\n-\n",
    searchpath = searchpath,
    seeall = seeall,
    loadlib = native.trusted and package.loadlib or nil,
  }
end

return packages
