//! Sounds and voices.

use std::rc::Rc;

use mlua::BString;

use super::records::Note;
use crate::{
    core::{
        audio::{EFFECTS, Group, SAMPLE_RATE, Settings, Sound, Tone},
        math::curves::WAVES,
        storage::normalized,
    },
    script::{
        host::{Host, Natives, assets, reload::FIRST_RELOAD_VOICE},
        vm::{
            arguments::{Choice, Numbers, Pointer, Record},
            error::NativeResult,
        },
    },
};

impl Choice for Group {
    const NAME: &str = "Group";
    const OPTIONS: &[(&str, Group)] = &[("all", Group::All), ("music", Group::Music), ("sounds", Group::Sounds)];
}

pub fn register(natives: &mut Natives) {
    natives.fallible("load_sound", |host, _, path: BString| {
        let name = path.to_string();
        let sound = assets::load(host, &name, |bytes, budget| {
            Sound::decode(&name, bytes, |frames| budget.reserve(frames.saturating_mul(Sound::BYTES_PER_FRAME)))
        })?;
        Ok(add(host, sound))
    });
    natives.numbered("ToneWave", WAVES.iter().map(|(name, _)| *name).chain(["noise"]));
    natives.ffi("tone", tone);
    natives.ffi("tune", tune);
    natives.numbered("SoundEffect", EFFECTS.iter().map(|(name, _)| *name));
    natives.ffi("sound_effect", |host: &mut Host, kind: u32, seed: u32| -> NativeResult<usize> {
        host.check_memory(SAMPLE_RATE as usize * Sound::BYTES_PER_FRAME)?;
        Ok(add(host, Sound::effect(kind as usize, seed)))
    });
    natives.ffi("sound_seconds", |host: &mut Host, id: u32| {
        host.state.objects.get::<Rc<Sound>>(id).map(|sound| sound.seconds)
    });
    natives.ffi("sound_checksum", |host: &mut Host, id: u32| {
        host.state.objects.get::<Rc<Sound>>(id).map(|sound| (sound.checksum >> 11) as f64)
    });
    natives.ffi(
        "play",
        |host: &mut Host, id: u32, volume: f64, pitch: f64, pan: f64, looping: bool| -> NativeResult<f64> {
            let sound = host.state.objects.get::<Rc<Sound>>(id)?.clone();
            Ok(host.state.audio.play(sound, Settings { volume, pitch, pan, looping }, host.state.frame) as f64)
        },
    );
    natives.ffi("set_voice", |host: &mut Host, voice: f64, volume: f64, pitch: f64, pan: f64, looping: bool| {
        if let Some(voice) = host.state.audio.voice(voice as u64) {
            voice.settings = Settings { volume, pitch, pan, looping };
        }
    });
    natives.ffi("stop_voice", |host: &mut Host, voice: f64| host.state.audio.stop(voice as u64));
    natives.ffi("pause_voice", |host: &mut Host, voice: f64, is_paused: bool| {
        if let Some(voice) = host.state.audio.voice(voice as u64) {
            voice.is_paused = is_paused;
        }
    });
    natives.ffi("is_playing", |host: &mut Host, voice: f64| {
        host.state.audio.voice(voice as u64).is_some_and(|voice| !voice.is_paused)
    });
    natives.ffi(
        "sound_as_music",
        |host: &mut Host, id: u32, volume: f64, pitch: f64, pan: f64, looping: bool, fade: f64| -> NativeResult<f64> {
            let sound = host.state.objects.get::<Rc<Sound>>(id)?.clone();
            host.state.audio.set_music(Some((sound, Settings { volume, pitch, pan, looping })), fade, host.state.frame);
            Ok(host.state.audio.music.unwrap_or_default() as f64)
        },
    );
    natives.ffi("replace_music", |host: &mut Host, old: u32, new: u32| -> NativeResult {
        let objects = &host.state.objects;
        host.state.audio.replace_music(objects.get::<Rc<Sound>>(old)?, objects.get::<Rc<Sound>>(new)?.clone());
        Ok(())
    });
    natives.fallible(
        "music",
        |host, _, (path, volume, pitch, pan, looping, fade): (BString, f64, f64, f64, bool, f64)| {
            let name = path.to_string();
            let playing = host.state.audio.current_music().filter(|(sound, _)| sound.name == name);
            let sound = playing.map_or_else(|| stream(host, &name).map(Rc::new), |(sound, _)| Ok(sound))?;
            host.state.audio.set_music(Some((sound, Settings { volume, pitch, pan, looping })), fade, host.state.frame);
            Ok(host.state.audio.music)
        },
    );
    natives.ffi("stop_music", |host: &mut Host, fade: f64| host.state.audio.set_music(None, fade, host.state.frame));
    natives.function("music_path", |host, ()| {
        let (sound, _) = host.state.audio.current_music()?;
        sound.is_streamed().then(|| normalized(&sound.name))
    });
    natives.fallible("load_music", |host, _, path: BString| {
        let sound = stream(host, &path.to_string())?;
        Ok(add(host, sound))
    });
    natives.ffi("swap_music", |host: &mut Host, id: u32| -> NativeResult {
        host.state.audio.swap_music(host.state.objects.get::<Rc<Sound>>(id)?.clone());
        Ok(())
    });
    natives.ffi("heard_music", |host: &mut Host, voice: f64| {
        if voice as u64 > FIRST_RELOAD_VOICE { host.state.audio.music.unwrap_or_default() as f64 } else { voice }
    });
    natives.choice::<Group>();
    natives.ffi("volume", |host: &mut Host, group: f64| host.state.audio.volumes[Group::of(group) as usize]);
    natives.ffi("set_volume", |host: &mut Host, group: f64, volume: f64| {
        host.state.audio.volumes[Group::of(group) as usize] = volume;
    });
}

fn stream(host: &Host, name: &str) -> NativeResult<Sound> {
    assets::load(host, name, |bytes, _| Sound::stream(name, bytes))
}

fn add(host: &mut Host, sound: Sound) -> usize {
    let bytes = sound.bytes();
    host.state.objects.add(Rc::new(sound), bytes)
}

/// A `wave` past the last of `WAVES` is noise.
fn tone_of(note: &Note) -> Tone {
    let &Note { frequency, length, attack, decay, volume, .. } = note;
    let wave = WAVES.get(note.wave as usize).map(|(_, wave)| *wave);
    Tone { wave, frequency, final_frequency: note.slide, length, attack, decay, volume }
}

fn check_memory_for_sound(host: &Host, seconds: f64) -> NativeResult {
    host.check_memory((seconds * f64::from(SAMPLE_RATE)) as usize * Sound::BYTES_PER_FRAME)
}

fn tone(host: &mut Host, note: Pointer<Note>) -> NativeResult<usize> {
    let note = note.get();
    check_memory_for_sound(host, note.length)?;
    let name = WAVES.get(note.wave as usize).map_or("noise", |(name, _)| name);
    Ok(add(host, Sound::tone(&format!("{name} {} Hz", note.frequency), &tone_of(&note))))
}

fn tune(host: &mut Host, notes: Numbers, seconds: f64) -> NativeResult<usize> {
    check_memory_for_sound(host, seconds)?;
    let notes: Vec<(f64, Tone)> = Note::all_in(notes.get()).iter().map(|note| (note.start, tone_of(note))).collect();
    Ok(add(host, Sound::tune(&notes, seconds)))
}
