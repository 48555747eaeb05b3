-- Sounds, voices and music.

local check = require "script.support.check"
local native = require "script.vm.native"
local objects = require "script.support.objects"

local optional = check.optional
local within = check.within

local audio = {}

---A sound from a file, or a tone.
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
local WAVES = native.ToneWave
local ONCE = { volume = 1, pitch = 1, pan = 0, loop = false }
local LOOPED = { volume = 1, pitch = 1, pan = 0, loop = true }
local LOUDEST = 100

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

---Makes a sound with no file.
---@param options ToneOptions?
---@return Sound
function audio.tone(options)
  local name = "audio.tone"
  local given = check.options(name, 1, options, TONE_OPTIONS)
  local wave = optional(check.choice, name, 'option "wave"', given.wave, WAVES.square, WAVES)
  local freq = optional(within, name, 'option "freq"', given.freq, 440, 0, 1e6)
  local slide = optional(within, name, 'option "slide"', given.slide, freq, 0, 1e6)
  local length = optional(within, name, 'option "length"', given.length, 0.2, 0, 600)
  local attack = optional(check.size, name, 'option "attack"', given.attack, 0)
  local decay = optional(check.size, name, 'option "decay"', given.decay, length)
  local volume = optional(within, name, 'option "volume"', given.volume, 0.5, 0, LOUDEST)
  return new_sound { id = objects.allocate(name, native.tone, wave, freq, slide, length, attack, decay, volume) }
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

---Streams one looping track, in place of any other. With no path, stops it. `fade` is the seconds over which the old
---track fades out and the new one in.
---@param path string?
---@param options PlayOptions|{ fade: number? }|nil
---@return Voice?
function audio.music(path, options)
  local name = "audio.music"
  local fade = type(options) == "table" and optional(check.size, name, 'option "fade"', options.fade, 0) or 0
  if path == nil then
    native.stop_music(fade)
    return nil
  end
  check.type(name, 1, path, "string")
  local state = read_settings(name, 2, options, LOOPED, MUSIC_OPTIONS)
  state.track = string.format("%s %s %s %s %s", path, state.volume, state.pitch, state.pan, state.loop)
  state.voice = check.succeeded(name, native.music(path, state.volume, state.pitch, state.pan, state.loop, fade))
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

---Whether it is still playing, by game time.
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

function voice_kind.fingerprint(state)
  return state.track
end

-- The music that an edited top level asked for has begun by now, in a voice that is heard.
function voice_kind.settle(state)
  if state.track then state.voice = native.heard_music(state.voice) end
end

return { globals = { audio = audio } }
