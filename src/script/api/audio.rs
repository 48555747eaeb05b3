//! Sounds and voices.

use std::rc::Rc;

use mlua::BString;

use crate::{
    audio::{SAMPLE_RATE, Settings, Sound, Tone},
    math::curves::WAVES,
    script::{
        Host,
        host::FIRST_UNHEARD_VOICE,
        vm::native::{Natives, Outcome},
    },
    storage::normalized,
};

pub fn register(natives: &mut Natives) {
    natives.rare("load_sound", |host, _, path: BString| {
        let (name, admit) =
            (path.to_string(), |frames: usize| host.admit(frames.saturating_mul(Sound::BYTES_PER_FRAME)));
        let sound =
            Sound::decode(&name, host.read(&name)?, admit).map_err(|why| format!("cannot load {name:?}: {why}"))?;
        Ok(add(host, sound))
    });
    natives.hosted("tone", tone);
    natives.hosted("sound_seconds", |host: &mut Host, id: u32| {
        host.state.objects.get::<Rc<Sound>>(id).map(|sound| sound.seconds)
    });
    natives.hosted("sound_checksum", |host: &mut Host, id: u32| {
        host.state.objects.get::<Rc<Sound>>(id).map(|sound| (sound.checksum >> 11) as f64)
    });
    natives.hosted(
        "play",
        |host: &mut Host, id: u32, volume: f64, pitch: f64, pan: f64, looping: bool| -> Outcome<f64> {
            let sound = host.state.objects.get::<Rc<Sound>>(id)?.clone();
            Ok(host.state.audio.play(sound, Settings { volume, pitch, pan, looping }, host.state.frame) as f64)
        },
    );
    natives.hosted("set_voice", |host: &mut Host, voice: f64, volume: f64, pitch: f64, pan: f64, looping: bool| {
        let voice = host.state.audio.voice(voice as u64);
        voice.into_iter().for_each(|voice| voice.settings = Settings { volume, pitch, pan, looping });
    });
    natives.hosted("stop_voice", |host: &mut Host, voice: f64| host.state.audio.stop(voice as u64));
    natives.hosted("is_playing", |host: &mut Host, voice: f64| host.state.audio.voice(voice as u64).is_some());
    natives.rare("music", |host, _, (path, volume, pitch, pan, looping): (BString, f64, f64, f64, bool)| {
        let name = path.to_string();
        let playing = host.state.audio.current_music().filter(|(sound, _)| sound.name == name);
        let sound = playing.map_or_else(|| stream(host, &name).map(Rc::new), |(sound, _)| Ok(sound))?;
        host.state.audio.set_music(Some((sound, Settings { volume, pitch, pan, looping })), host.state.frame);
        Ok(host.state.audio.music)
    });
    natives.hosted("stop_music", |host: &mut Host| host.state.audio.set_music(None, host.state.frame));
    natives.rare("music_path", |host, _, ()| {
        Ok(host.state.audio.current_music().map(|(sound, _)| normalized(&sound.name)))
    });
    natives.rare("load_music", |host, _, path: BString| {
        let sound = stream(host, &path.to_string())?;
        Ok(add(host, sound))
    });
    natives.hosted("swap_music", |host: &mut Host, id: u32| -> Outcome {
        host.state.audio.swap_music(host.state.objects.get::<Rc<Sound>>(id)?.clone());
        Ok(())
    });
    natives.hosted("heard_music", |host: &mut Host, voice: f64| {
        if voice as u64 > FIRST_UNHEARD_VOICE { host.state.audio.music.unwrap_or_default() as f64 } else { voice }
    });
    natives.hosted("volume", |host: &mut Host| host.state.audio.volume);
    natives.hosted("set_volume", |host: &mut Host, volume: f64| host.state.audio.volume = volume);
}

fn stream(host: &Host, name: &str) -> Outcome<Sound> {
    Sound::stream(name, host.read(name)?).map_err(|why| format!("cannot load {name:?}: {why}"))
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
) -> Outcome<usize> {
    host.admit((length * f64::from(SAMPLE_RATE)) as usize * Sound::BYTES_PER_FRAME)?;
    let (name, wave) = WAVES.get(wave as usize).map_or(("noise", None), |&(name, wave)| (name, Some(wave)));
    let tone = Tone { wave, frequency, final_frequency: slide, length, attack, decay, volume };
    Ok(add(host, Sound::tone(&format!("{name} {frequency} Hz"), &tone)))
}
