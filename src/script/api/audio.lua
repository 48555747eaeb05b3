-- Sounds, voices and music.

local buffers = require "script.vm.buffers"
local check = require "script.support.check"
local native = require "script.vm.native"
local notation = require "script.support.notation"
local objects = require "script.support.objects"

local optional = check.optional
local within = check.within

local audio = {}

---A sound from a file, a tone or a tune.
---@class Sound
---@field length number In seconds.
local Sound = {}
local sound_kind = objects.kind("sound", Sound, true)

---One playing of a sound.
---@class Voice
local Voice = {}
local voice_kind = objects.kind("voice", Voice, false)

---@class PlayOptions
---@field volume number? A ratio.
---@field pitch number? A ratio.
---@field pan number? From -1, left, to 1.
---@field loop boolean? Whether it starts again at its end.

local PLAY_OPTIONS = check.names "volume pitch pan loop"
local MUSIC_OPTIONS = check.names "volume pitch pan loop fade"
local TONE_OPTIONS = check.names "wave freq slide length attack decay volume"
local TRACK_OPTIONS = check.names "notes step wave freq slide length attack decay volume"
local TUNE_OPTIONS = check.names "bpm tracks"
local WAVES = native.ToneWave
local ONCE = { volume = 1, pitch = 1, pan = 0, loop = false }
local LOOPED = { volume = 1, pitch = 1, pan = 0, loop = true }
local LOUDEST = 100
-- In seconds.
local LONGEST = 600
local MOST_TRACKS = 16

---@param name string
---@param arg integer
---@param options any
---@param base State
---@param known table?
---@return State
local function read_settings(name, arg, options, base, known)
  options = check.options(name, arg, options, known or PLAY_OPTIONS)
  return {
    volume = optional(within, name, 'option "volume"', options.volume, base.volume, 0, LOUDEST),
    pitch = optional(within, name, 'option "pitch"', options.pitch, base.pitch, 0.001, 100),
    pan = math.max(-1, math.min(1, optional(check.number, name, 'option "pan"', options.pan, base.pan))),
    loop = optional(check.type, name, 'option "loop"', options.loop, base.loop, "boolean"),
  }
end

---@param state State
---@return Sound
local function new_sound(state)
  state.fields = { length = native.sound_seconds("audio.sound", state.id) }
  return objects.new(sound_kind, state)
end

---Loads a WAV, OGG, MP3 or FLAC file.
---@param path string
---@return Sound
function audio.sound(path)
  return new_sound(objects.load_asset("audio.sound", native.load_sound, path))
end

---@class ToneOptions
---@field wave "sine"|"triangle"|"saw"|"square"|"noise"|nil A square by default.
---@field freq number? In hertz; 440 by default.
---@field slide number? The frequency at the end.
---@field length number? In seconds; 0.2 by default.
---@field attack number? How long it takes to fade in.
---@field decay number? How long it takes to fade out; by default all of its length.
---@field volume number? 0.5 by default.

-- The options of a tone, each with its default. `slide`, `length` and `decay` are left out unless they are given.
---@param name string
---@param given table
---@return table<string, number>
local function read_tone(name, given)
  return {
    wave = optional(check.choice, name, 'option "wave"', given.wave, WAVES.square, WAVES),
    freq = optional(within, name, 'option "freq"', given.freq, 440, 0, 1e6),
    slide = optional(within, name, 'option "slide"', given.slide, nil, 0, 1e6),
    length = optional(within, name, 'option "length"', given.length, nil, 0, LONGEST),
    attack = optional(check.size, name, 'option "attack"', given.attack, 0),
    decay = optional(check.size, name, 'option "decay"', given.decay, nil),
    volume = optional(within, name, 'option "volume"', given.volume, 0.5, 0, LOUDEST),
  }
end

---@param tone table<string, number>
---@param start number
---@param frequency number
---@param length number
---@return table<string, number> fields Those of a `native.Note`.
local function note_of(tone, start, frequency, length)
  return {
    start = start,
    wave = tone.wave,
    frequency = frequency,
    slide = tone.slide or frequency,
    length = length,
    attack = tone.attack,
    decay = tone.decay or length,
    volume = tone.volume,
  }
end

---Makes a sound with no file.
---@param options ToneOptions?
---@return Sound
function audio.tone(options)
  local name = "audio.tone"
  local tone = read_tone(name, check.options(name, 1, options, TONE_OPTIONS))
  local note = native.Note.new(note_of(tone, 0, tone.freq, tone.length or 0.2))
  return new_sound { id = objects.allocate(name, native.tone, note) }
end

---A track also takes the options of a tone, for each of its notes. `freq` is then the pitch of `a4`, and `length` the
---longest that a note sounds.
---@class Track: ToneOptions
---@field notes string Words such as `c4`, `f#3` or `bb2`. A `-` holds the note before, and a `.` rests.
---@field step number? The beats that each word lasts; 1 by default.

-- Adds a track's notes to a buffer, and returns how many seconds the track lasts.
---@param name string
---@param buffer Buffer
---@param index integer
---@param track any
---@param bpm number
---@return number
local function put_track(name, buffer, index, track, bpm)
  local label = "track " .. index
  check.options(name, label, check.type(name, label, track, "table"), TRACK_OPTIONS)
  local tone = read_tone(name, track)
  local step_seconds = optional(check.positive, name, "the step of " .. label, track.step, 1) * 60 / bpm
  local notes, steps = notation.read(name, label, check.type(name, "the notes of " .. label, track.notes, "string"))
  if steps * step_seconds > LONGEST then check.fail(name, label .. " is longer than " .. LONGEST .. " seconds") end
  for _, note in ipairs(notes) do
    local length = math.min(note.steps * step_seconds, tone.length or math.huge)
    local numbers, last = buffers.extend(buffer, native.Note.size)
    for field, value in next, note_of(tone, note.start * step_seconds, tone.freq * 2 ^ (note.pitch / 12), length) do
      numbers[last + native.Note[field]] = value
    end
  end
  return steps * step_seconds
end

---Makes a sound from notes. Its tracks play together, at `bpm` beats a minute: 120 by default.
---@param options { bpm: number?, tracks: Track[] }
---@return Sound
function audio.tune(options)
  local name = "audio.tune"
  check.options(name, 1, check.type(name, 1, options, "table"), TUNE_OPTIONS)
  local bpm = optional(within, name, 'option "bpm"', options.bpm, 120, 1, 10000)
  local count = check.list(name, 'option "tracks"', options.tracks)
  if count > MOST_TRACKS then check.fail(name, "a tune has at most " .. MOST_TRACKS .. " tracks") end
  local buffer = buffers.borrow()
  local seconds = 0
  for index = 1, count do
    seconds = math.max(seconds, put_track(name, buffer, index, options.tracks[index], bpm))
  end
  local id = objects.allocate(name, native.tune, buffers.seal(buffer), seconds)
  buffers.release(buffer)
  return new_sound { id = id }
end

---Makes one of the sounds that most games need. Each seed is a variation.
---@param kind "coin"|"jump"|"hit"|"laser"|"explosion"|"powerup"|"click"
---@param seed number|string|nil
---@return Sound
function audio.effect(kind, seed)
  local name = "audio.effect"
  local number = check.choice(name, 1, kind, native.SoundEffect)
  local variation = type(seed) == "string" and native.seed_from_text(seed)
    or native.seed_from_number(optional(check.number, name, 2, seed, 0))
  return new_sound { id = objects.allocate(name, native.sound_effect, number, variation) }
end

---Loops one track, in place of any other: a file, which is streamed, or a sound. With no source, stops it. `fade` is
---the seconds over which the old track fades out and the new one in.
---@param source string|Sound|nil
---@param options PlayOptions|{ fade: number? }|nil
---@return Voice?
function audio.music(source, options)
  local name = "audio.music"
  local fade = type(options) == "table" and optional(check.size, name, 'option "fade"', options.fade, 0) or 0
  if source == nil then
    native.stop_music(fade)
    return nil
  end
  local sound = objects.states[source]
  if type(source) ~= "string" and not (sound and sound.kind == sound_kind) then
    check.wrong(name, 1, "a path or a sound", source)
  end
  local state = read_settings(name, 2, options, LOOPED, MUSIC_OPTIONS)
  local identity = sound and sound_kind.fingerprint(sound) or source
  state.track = string.format("%s %s %s %s %s", identity, state.volume, state.pitch, state.pan, state.loop)
  if sound then
    state.voice = native.sound_as_music(name, sound.id, state.volume, state.pitch, state.pan, state.loop, fade)
  else
    state.voice = check.succeeded(name, native.music(source, state.volume, state.pitch, state.pan, state.loop, fade))
  end
  return objects.new(voice_kind, state)
end

---Sets a volume, if one is given, and returns it: the master volume, or that of the music or of the sounds.
---@param volume number?
---@param group "music"|"sounds"|nil
---@return number
function audio.volume(volume, group)
  local number = optional(check.choice, "audio.volume", 2, group, native.Group.all, native.Group)
  if volume ~= nil then native.set_volume(number, within("audio.volume", 1, volume, 0, LOUDEST)) end
  return native.volume(number)
end

---Starts the sound.
---@param options PlayOptions?
---@return Voice
function Sound:play(options)
  local sound = objects.self("sound:play", self, sound_kind)
  local state = read_settings("sound:play", 1, options, ONCE)
  state.voice = native.play("sound:play", sound.id, state.volume, state.pitch, state.pan, state.loop)
  return objects.new(voice_kind, state)
end

---Stops it.
function Voice:stop()
  native.stop_voice(objects.self("voice:stop", self, voice_kind).voice)
end

---Changes it while it plays.
---@param options PlayOptions
function Voice:set(options)
  local state = objects.self("voice:set", self, voice_kind)
  local new = read_settings("voice:set", 1, check.type("voice:set", 1, options, "table"), state)
  state.volume = new.volume
  state.pitch = new.pitch
  state.pan = new.pan
  state.loop = new.loop
  native.set_voice(state.voice, new.volume, new.pitch, new.pan, new.loop)
end

---Holds it where it is, or with `false` lets it go on.
---@param on boolean?
function Voice:pause(on)
  local state = objects.self("voice:pause", self, voice_kind)
  native.pause_voice(state.voice, optional(check.type, "voice:pause", 1, on, true, "boolean"))
end

---Whether it is still playing, by game time, and is not paused.
---@return boolean
function Voice:playing()
  return native.is_playing(objects.self("voice:playing", self, voice_kind).voice)
end

function sound_kind.fingerprint(state)
  return state.path or native.sound_checksum("reload", state.id)
end

function sound_kind.load_again(state)
  return audio.sound(state.path)
end

-- Music that has been edited is heard at once.
function sound_kind.exchange(live, fresh)
  native.replace_music("reload", live.id, fresh.id)
end

function voice_kind.fingerprint(state)
  return state.track
end

-- The music that an edited top level asked for has begun by now, in a voice that is heard.
function voice_kind.settle(state)
  if state.track then state.voice = native.heard_music(state.voice) end
end

return { globals = { audio = audio } }
