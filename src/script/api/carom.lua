-- Configuration, time, files and saves.

local check = require "script.support.check"
local data = require "script.support.data"
local files = require "script.stdlib.files"
local image_kind = require("script.api.image").kind
local native = require "script.vm.native"
local objects = require "script.support.objects"
local runs = require "script.support.runs"
local touch_controls = require "script.api.touch_controls"

local carom = {}

local SETTINGS = check.names "title width height rate scale icon fit touch menu"
local LARGEST = { width = 1e9, height = 1e9, scale = 64 }

---@class ConfigOptions
---@field title string?
---@field width integer?
---@field height integer?
---@field rate number? Frames a second.
---@field scale integer? Of the window as it opens.
---@field icon Image?
---@field fit "auto"|"whole"|"fill"|nil How the picture is enlarged: by a whole number, or to use all the room.
---@field touch boolean|{ stick: boolean?, buttons: string[]? }|nil The controls that a page shows on a touch screen.
---@field menu boolean|function|nil A pause menu on Escape. A function adds its own widgets to that.

---Sets up the game. By default it is 640 by 360, at 60 frames a second and the largest scale that fits. Its title
---is the file's name, or for a `main.lua` the folder's.
---@param options ConfigOptions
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
  settings.fit = check.optional(check.choice, name, 'option "fit"', options.fit, nil, native.Fit)
  local touch = check.optional(touch_controls.read_setting, name, 'option "touch"', options.touch)
  if options.menu and options.menu ~= true then check.callable(name, 'option "menu"', options.menu) end
  check.succeeded(name, native.configure(settings))
  local config = runs.current.config
  if touch ~= nil then config.touch = touch end
  if options.menu ~= nil then config.menu = options.menu end
end

---The player's language, such as `"pt-BR"`. Headless, it is `"en"`.
---@return string
function carom.locale()
  return native.locale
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

---The sorted names of the files and folders in one of the game's folders, without hidden ones and editors' backups.
---@param folder string?
---@return string[]
function carom.files(folder)
  folder = check.optional(check.type, "carom.files", 1, folder, ".", "string")
  return check.succeeded("carom.files", native.read_folder(folder))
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
