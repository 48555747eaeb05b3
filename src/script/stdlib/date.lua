-- Dates as Linux gives them, on every system. Windows knows none before 1970, and only the oldest conversions.

-- The calendar repeats, weekdays and all, after this many years and seconds.
local CYCLE_YEARS = 400
local CYCLE_SECONDS = 146097 * 86400

local DAYS = { "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday" }
local MONTHS = {
  "January", "February", "March", "April", "May", "June",
  "July", "August", "September", "October", "November", "December",
}

-- Conversions that stand for others.
local SHORTHANDS = {
  c = "%a %b %e %H:%M:%S %Y",
  D = "%m/%d/%y",
  F = "%Y-%m-%d",
  h = "%b",
  n = "\n",
  r = "%I:%M:%S %p",
  R = "%H:%M",
  t = "\t",
  T = "%H:%M:%S",
  x = "%m/%d/%y",
  X = "%H:%M:%S",
  ["%"] = "%",
}

-- How each number is padded, unless a flag says otherwise: a width, after a 0 for zeros.
local WIDTHS = { e = "2", k = "2", l = "2", j = "03", G = "", Y = "", s = "", u = "", w = "" }

---@param zone string "!" for UTC
---@param time number
---@return table
local function fields_at(zone, time)
  local fields = os.date(zone .. "*t", time)
  if fields then
    return fields --[[@as table]]
  end
  local cycles = math.floor(time / CYCLE_SECONDS - 0.5)
  fields = os.date(zone .. "*t", time - cycles * CYCLE_SECONDS) --[[@as table]]
  fields.year = fields.year + cycles * CYCLE_YEARS
  return fields
end

-- The value of each conversion that is not a shorthand.
---@param zone string
---@param time number
---@return table<string, string|number>
local function conversions_at(zone, time)
  local now = fields_at(zone, time)
  local utc = fields_at("!", time)
  local since_monday = (now.wday + 5) % 7
  local thursday = fields_at(zone, time + (3 - since_monday) * 86400 + (12 - now.hour) * 3600)
  local days_ahead = (now.wday - utc.wday + 1) % 7 - 1
  local ahead = (days_ahead * 24 + now.hour - utc.hour) * 60 + now.min - utc.min
  local minutes = math.abs(ahead)
  local offset = string.format("%s%02d%02d", ahead < 0 and "-" or "+", math.floor(minutes / 60), minutes % 60)
  local on_the_clock = (now.hour + 11) % 12 + 1
  return {
    a = string.sub(DAYS[now.wday], 1, 3),
    A = DAYS[now.wday],
    b = string.sub(MONTHS[now.month], 1, 3),
    B = MONTHS[now.month],
    C = math.floor(now.year / 100),
    d = now.day,
    e = now.day,
    g = thursday.year % 100,
    G = thursday.year,
    H = now.hour,
    I = on_the_clock,
    j = now.yday,
    k = now.hour,
    l = on_the_clock,
    m = now.month,
    M = now.min,
    p = now.hour < 12 and "AM" or "PM",
    P = now.hour < 12 and "am" or "pm",
    s = time,
    S = now.sec,
    u = since_monday + 1,
    U = math.floor((now.yday + 7 - now.wday) / 7),
    V = math.floor((thursday.yday + 6) / 7),
    w = now.wday - 1,
    W = math.floor((now.yday + 6 - since_monday) / 7),
    y = now.year % 100,
    Y = now.year,
    z = offset,
    -- Systems and browsers have different names for a zone, so it goes by its offset.
    Z = zone == "!" and "GMT" or ahead == 0 and "UTC" or offset,
  }
end

---@param layout string
---@param conversions table<string, string|number>
---@return string
local function formatted(layout, conversions)
  local text = string.gsub(layout, "%%([-_0^]*)(%d?%d?)[EO]?(.)", function(flags, width, letter)
    local value = SHORTHANDS[letter] and formatted(SHORTHANDS[letter], conversions) or conversions[letter]
    local padding = string.match(flags, "([-_0])^*$")
    if type(value) == "number" then
      local usual = WIDTHS[letter] or "02"
      local has_zeros = padding == "0" or not padding and usual ~= "2"
      width = width ~= "" and width or padding == "-" and "" or string.match(usual, "%d?$")
      return string.format("%" .. (has_zeros and "0" or "") .. width .. ".0f", value)
    end
    if not value then return nil end
    value = string.rep(padding == "0" and "0" or " ", (tonumber(width) or 0) - #value) .. value
    return string.find(flags, "^", 1, true) and string.upper(value) or value
  end)
  return text
end

local date = {}

-- As `os.date`.
---@param layout string
---@param time number
---@return string|table
function date.format(layout, time)
  local zone, rest = string.match(layout, "^(!?)(.*)")
  time = math.modf(time) + 0
  if rest == "*t" then return fields_at(zone, time) end
  return formatted(rest, conversions_at(zone, time))
end

-- As `os.time` of a table.
---@param fields table
---@return integer?
function date.time_of(fields)
  local time = os.time(fields)
  if time then return time end
  local cycles = math.floor((fields.year - 2000) / CYCLE_YEARS)
  time = os.time(setmetatable({ year = fields.year - cycles * CYCLE_YEARS }, { __index = fields }))
  return time and time + cycles * CYCLE_SECONDS
end

return date
