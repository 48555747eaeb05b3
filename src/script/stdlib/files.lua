-- The one view of files that `io`, `dofile`, `loadfile` and `carom.read_file` share: what the game has written under a
-- name, or else the game's own file.

local check = require "script.support.check"
local native = require "script.vm.native"

local files = {
  -- For each path, a count that goes up when the script changes that file.
  ---@type table<string, integer>
  versions = {},
  -- For a suite, the way from its folder to the project's root, where files are looked for next; such as "../".
  ---@type string?
  root = nil,
  -- The `errno` of a file that is not there, and of one that may not be written.
  NOT_FOUND = 2,
  REFUSED = 13,
}

---@param name string
---@param arg Argument
---@param path any
---@return string
function files.check_path(name, arg, path)
  if type(path) == "number" then return tostring(path) end
  return check.type(name, arg, path, "string")
end

---@param path string Normalized.
function files.note_change(path)
  files.versions[path] = (files.versions[path] or 0) + 1
end

-- With --trust the script writes to the disk itself, and not to the save folder.
---@param path string
---@return string?, string?
local function read_from_disk(path)
  local file, problem = io.open(native.path_of(path), "rb")
  if not file then return nil, problem end
  local text, failure = file:read "*a"
  file:close()
  return text, failure
end

---@param path string
---@return string? bytes
---@return string? problem
function files.read_own(path)
  if native.trusted and files.versions[native.normalized(path)] then return read_from_disk(path) end
  local written = not native.trusted and native.load(path, true)
  if written then return written end
  return native.read_file(path)
end

---@param path string
---@return string? bytes
---@return string? problem
function files.read(path)
  local bytes, problem = files.read_own(path)
  bytes = bytes or files.root and native.read_file(files.root .. path)
  if bytes then return bytes end
  return nil, problem
end

---@param name string
---@param path string
---@return string? bytes
---@return string? problem
---@return integer? code
local function read_written(name, path)
  local written, problem = native.load(path, true)
  if written then return written end
  local why = problem or "No such file or directory"
  if not problem and native.read_file(path) then why = name .. " works only in the save folder" end
  return nil, path .. ": " .. why, problem and files.REFUSED or files.NOT_FOUND
end

---@param path string
---@param bytes string?
---@return boolean?, string?, integer?
local function replace(path, bytes)
  local _, problem = native.save(path, true, bytes)
  if problem then return nil, path .. ": " .. problem, files.REFUSED end
  files.note_change(native.normalized(path))
  return true
end

---@param path string
---@return boolean?, string?, integer?
function files.remove(path)
  path = files.check_path("os.remove", 1, path)
  local bytes, problem, code = read_written("os.remove", path)
  if not bytes then return nil, problem, code end
  return replace(path, nil)
end

---@param from string
---@param to string
---@return boolean?, string?, integer?
function files.rename(from, to)
  from = files.check_path("os.rename", 1, from)
  to = files.check_path("os.rename", 2, to)
  local bytes, problem, code = read_written("os.rename", from)
  if not bytes then return nil, problem, code end
  if native.normalized(from) == native.normalized(to) then return true end
  local is_copied, refusal = replace(to, bytes)
  if not is_copied then return nil, refusal, files.REFUSED end
  return replace(from, nil)
end

return files
