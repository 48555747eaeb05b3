-- Shaders, and the values that a script gives their uniforms.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local color = require "script.api.color"
local native = require "script.vm.native"
local objects = require "script.support.objects"

local UniformValue = native.UniformValue
local channels = native.Channels.new()

local gfx = {}
local shaders = { globals = { gfx = gfx } }

---A program in GLSL that gives each pixel its colour.
---@class Shader

local kind = objects.kind("shader", {}, true)

---Compiles a pixel shader, from a `.glsl` file or from its text, as written for LÖVE or for Shadertoy.
---@param source string
---@return Shader
function gfx.shader(source)
  local name = "gfx.shader"
  if string.find(check.type(name, 1, source, "string"), "[{(\n]") and not string.find(source, "^[^\n]*%.%a+$") then
    local state = objects.allocate(name, function() return check.succeeded(name, native.typed_shader(source)) end)
    state.text = source
    return objects.new(kind, state)
  end
  local state = objects.load_asset(name, native.load_shader, source)
  state.files = { [state.path] = true }
  return objects.new(kind, state)
end

function kind.fingerprint(state)
  return state.path or state.text
end

function kind.load_again(state)
  return gfx.shader(state.path)
end

-- A type, as the core describes it. `size` counts its scalars.
---@alias UniformType table<string, any>

-- Adds a value to a buffer, from the scalar with the index `first` on. `label` names the uniform in an error.
---@alias UniformWriter fun(buffer: Buffer, name: string, label: string, of: UniformType, first: integer, value: any)

---@type table<string, UniformWriter>
local writers = {}

local AXES = { "x", "y", "z", "w" }

---@param buffer Buffer
---@param index integer
---@param number number
local function put(buffer, index, number)
  local numbers, last = buffers.extend(buffer, UniformValue.size)
  numbers[last + UniformValue.index] = index
  numbers[last + UniformValue.value] = number
end

---@param name string
---@param label string
---@param scalar string
---@param value any
---@return number
local function read_scalar(name, label, scalar, value)
  if scalar == "float" then return check.number_or_inf(name, label, value) end
  if scalar == "int" then return check.whole(name, label, value, -2 ^ 31, 2 ^ 31 - 1) end
  if scalar == "uint" then return check.whole(name, label, value, 0, 2 ^ 32 - 1) end
  return check.type(name, label, value, "boolean") and 1 or 0
end

function writers.vector(buffer, name, label, of, first, value)
  if of.size == 1 then return put(buffer, first, read_scalar(name, label, of.scalar, value)) end
  if type(value) ~= "table" and of.scalar == "float" and of.size > 2 then
    native.split(channels, color.read(name, label, value))
    put(buffer, first, channels.red / 255)
    put(buffer, first + 1, channels.green / 255)
    put(buffer, first + 2, channels.blue / 255)
    if of.size == 4 then put(buffer, first + 3, channels.alpha) end
    return
  end
  local is_list = type(value) == "table" and rawget(value, 1) ~= nil
  if type(value) ~= "table" or is_list and #value ~= of.size then
    check.wrong(name, label, "a vector, or a list of " .. of.size .. " values", value)
  end
  for i = 1, of.size do
    put(buffer, first + i - 1, read_scalar(name, "each part of " .. label, of.scalar, value[is_list and i or AXES[i]]))
  end
end

-- A matrix is given row by row, as one list or as a list for each row.
function writers.matrix(buffer, name, label, of, first, value)
  local length = check.list(name, label, value)
  local has_rows = type(value[1]) == "table"
  if length ~= (has_rows and of.rows or of.size) then
    check.wrong(name, label, string.format("a list of %d rows, or of %d numbers", of.rows, of.size), value)
  end
  for row = 1, of.rows do
    local numbers = has_rows and check.type(name, "each row of " .. label, value[row], "table") or value
    local skipped = has_rows and 0 or (row - 1) * of.columns
    for column = 1, of.columns do
      local number = check.number(name, "each part of " .. label, numbers[skipped + column])
      put(buffer, first + (column - 1) * of.rows + row - 1, number)
    end
  end
end

function writers.array(buffer, name, label, of, first, value)
  local length = check.list(name, label, value)
  if length > of.length then check.fail(name, string.format("%s holds %d values, not %d", label, of.length, length)) end
  local element = of.element
  for i = 1, length do
    writers[element.kind](buffer, name, "each value of " .. label, element, first + (i - 1) * element.size, value[i])
  end
end

-- Other keys are passed over, so that a game's own tables can be given as they are.
function writers.struct(buffer, name, label, of, first, value)
  check.type(name, label, value, "table")
  for key, field in next, of.fields do
    if value[key] ~= nil then
      writers[field.type.kind](buffer, name, key .. " of " .. label, field.type, first + field.first, value[key])
    end
  end
end

function writers.image(buffer, name, label, _, first, value)
  put(buffer, first, objects.check(name, label, value, objects.kinds.image).id)
end

-- A borrowed buffer with the shader's id and the values of its uniforms.
---@param name string
---@param shader_arg Argument
---@param shader any
---@param uniforms_arg Argument
---@param uniforms any
---@return Buffer
function shaders.read(name, shader_arg, shader, uniforms_arg, uniforms)
  local state = objects.check(name, shader_arg, shader, kind)
  local buffer = buffers.borrow()
  buffers.push(buffer, state.id)
  if uniforms == nil then return buffer end
  for key, value in next, check.type(name, uniforms_arg, uniforms, "table") do
    local uniform = state.uniforms[key]
    if not uniform then
      check.fail(name, "the shader has no uniform named " .. check.shown(key) .. check.suggestion(key, state.uniforms))
    end
    writers[uniform.type.kind](buffer, name, 'the uniform "' .. key .. '"', uniform.type, uniform.first, value)
  end
  return buffer
end

return shaders
