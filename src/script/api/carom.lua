-- Configuration, time, files and saves.

local check = require "script.support.check"
local data = require "script.support.data"
local files = require "script.stdlib.files"
local image_kind = require("script.api.image").kind
local native = require "script.vm.native"
local objects = require "script.support.objects"
local runs = require "script.support.runs"

local carom = {}

local SETTINGS = check.names "title width height rate scale icon"
local LARGEST = { width = 1e9, height = 1e9, scale = 64 }

---Sets up the game. By default it is 640 by 360, at 60 frames a second and the largest scale that fits. Its title
---is the file's name, or for a `main.lua` the folder's.
---@param options { title: string?, width: integer?, height: integer?, rate: number?, scale: integer?, icon: Image? }
function carom.config(options)
  local name = "carom.config"
  check.options(name, 1, check.type(name, 1, options, "table"), SETTINGS)
  local settings = {
    title = check.optional(check.type, name, 'option "title"', options.title, nil, "string"),
    rate = check.optional(check.within, name, 'option "rate"', options.rate, nil, 1, 10000),
  }
  for _, key in ipairs { "width", "height", "scale" } do
    settings[key] = check.optional(check.whole, name, 'option "' .. key .. '"', options[key], nil, 1, LARGEST[key])
  end
  local icon = check.optional(objects.check, name, 'option "icon"', options.icon, nil, image_kind)
  settings.icon = icon and icon.id
  check.succeeded(name, native.configure(settings))
end

---How many frames have finished.
---@return integer
function carom.frame()
  return native.frame()
end

---Seconds of game time.
---@return number
function carom.time()
  return native.time()
end

local note_clock = check.unrepeatable "carom.clock is real time"

---Real seconds, for benchmarks. A replay does not reproduce it.
---@return number
function carom.clock()
  note_clock()
  return native.clock()
end

---Ends the game when this frame ends, with an exit status of 0 unless one is given.
---@param code integer?
function carom.quit(code)
  native.quit(check.optional(check.whole, "carom.quit", 1, code, 0, 0, 255))
end

---Gives a function to call once, on `carom.quit` or when the window closes. There may be several.
---@param fn function
function carom.on_quit(fn)
  local run = runs.current
  table.insert(run.is_starting and run.on_quit.declared or run.on_quit.later, check.callable("carom.on_quit", 1, fn))
end

---Fills the screen or stops that, if `on` is given. Returns whether it does, which the player can also change.
---@param on boolean?
---@return boolean
function carom.fullscreen(on)
  if on ~= nil then native.set_fullscreen(check.type("carom.fullscreen", 1, on, "boolean")) end
  return native.is_fullscreen()
end

---Whether the window has the keyboard. Headless, it does.
---@return boolean
function carom.focused()
  return native.is_focused()
end

---Starts the game afresh when this frame ends.
function carom.restart()
  native.restart()
end

---A file's text, without a byte order mark; or `nil` and a message. Paths start from the main file's folder.
---@param path string
---@return string? text
---@return string? message
function carom.read_file(path)
  local text, message = files.read(check.type("carom.read_file", 1, path, "string"))
  if not text then return nil, message end
  return (native.plain_text(text))
end

---Keeps plain data between runs: numbers, strings, booleans, vectors and tables of them. `nil` removes it.
---@param name string
---@param value any
function carom.save(name, value)
  check.type("carom.save", 1, name, "string")
  local bytes = value ~= nil and data.encode("carom.save", "value", value, false) or nil
  check.succeeded("carom.save", objects.call_with_retry(native.save, name, false, bytes))
end

---What was saved under the name, or `default`.
---@param name string
---@param default any
---@return any
function carom.load(name, default)
  local bytes = check.succeeded("carom.load", native.load(check.type("carom.load", 1, name, "string"), false))
  if not bytes then return default end
  local is_whole, value = data.decode(bytes)
  if is_whole then return value end
  native.discard_save(name)
  return default
end

return { globals = { carom = carom } }
