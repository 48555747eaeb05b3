//! Sounds and voices.

use std::rc::Rc;

use mlua::BString;

use crate::{
    core::{
        audio::{EFFECTS, Group, SAMPLE_RATE, Settings, Sound, Tone},
        math::curves::WAVES,
        storage::normalized,
    },
    script::{
        host::{Host, Natives, assets, reload::FIRST_RELOAD_VOICE},
        vm::{arguments::Choice, error::NativeResult},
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
    natives.ffi("is_playing", |host: &mut Host, voice: f64| host.state.audio.voice(voice as u64).is_some());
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
    natives
        .function("music_path", |host, ()| host.state.audio.current_music().map(|(sound, _)| normalized(&sound.name)));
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
fn tone(
    host: &mut Host,
    wave: u32,
    frequency: f64,
    slide: f64,
    length: f64,
    attack: f64,
    decay: f64,
    volume: f64,
) -> NativeResult<usize> {
    host.check_memory((length * f64::from(SAMPLE_RATE)) as usize * Sound::BYTES_PER_FRAME)?;
    let (name, wave) = WAVES.get(wave as usize).map_or(("noise", None), |&(name, wave)| (name, Some(wave)));
    let tone = Tone { wave, frequency, final_frequency: slide, length, attack, decay, volume };
    Ok(add(host, Sound::tone(&format!("{name} {frequency} Hz"), &tone)))
}
