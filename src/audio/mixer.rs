//! Keeps kira's voices in step with a game's. Whoever holds the renderer pulls the samples.

use std::{collections::BTreeMap, convert::Infallible, time::Duration};

use kira::{
    AudioManager, AudioManagerSettings, Decibels, Panning, PlaybackRate, Tween,
    backend::{Backend, Renderer},
    sound::{FromFileError, PlaybackState, Region, static_sound::StaticSoundHandle, streaming::StreamingSoundHandle},
    track::MainTrackBuilder,
};

use super::{
    Audio, MAX_VOICES, Settings, Voice,
    sound::{Samples, open_stream},
};

pub const SAMPLE_RATE: u32 = 48_000;

struct Handover(Option<Renderer>);

impl Backend for Handover {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _: usize) -> Result<(Handover, u32), Infallible> {
        Ok((Handover(None), SAMPLE_RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

enum Handle {
    Decoded(StaticSoundHandle),
    Streamed(StreamingSoundHandle<FromFileError>),
}

/// kira's two kinds of handle have the same methods, but no trait for them.
macro_rules! on_either {
    ($handle:expr, $inner:ident => $body:expr) => {
        match $handle {
            Handle::Decoded($inner) => $body,
            Handle::Streamed($inner) => $body,
        }
    };
}

pub struct Mixer {
    manager: AudioManager<Handover>,
    playing: BTreeMap<u64, (Handle, Settings, u64)>,
    last_started: u64,
    volume: f64,
}

fn decibels(ratio: f64) -> Decibels {
    Decibels(((20.0 * libm::log10(ratio)) as f32).max(Decibels::SILENCE.0))
}

fn loop_region(settings: &Settings) -> Option<Region> {
    settings.looping.then(|| (..).into())
}

impl Mixer {
    /// The mixer, and a function that fills a buffer with its next stereo samples.
    pub fn new() -> (Mixer, impl FnMut(&mut [f32]) + Send) {
        let settings = AudioManagerSettings {
            main_track_builder: MainTrackBuilder::new().sound_capacity(2 * MAX_VOICES),
            ..AudioManagerSettings::default()
        };
        let Ok(mut manager) = AudioManager::<Handover>::new(settings);
        let mut renderer = manager.backend_mut().0.take().expect("the manager starts its backend");
        let render = move |samples: &mut [f32]| {
            renderer.on_start_processing();
            renderer.process(samples, 2);
        };
        (Mixer { manager, playing: BTreeMap::new(), last_started: 0, volume: 1.0 }, render)
    }

    /// Stops everything. The next `follow` picks each voice up where the game has it.
    pub fn silence(&mut self) {
        for (mut handle, ..) in std::mem::take(&mut self.playing).into_values() {
            on_either!(&mut handle, handle => handle.stop(Tween::default()));
        }
        self.last_started = 0;
    }

    pub fn follow(&mut self, audio: &Audio) {
        if std::mem::replace(&mut self.volume, audio.volume) != audio.volume {
            let duration = if self.playing.is_empty() { Duration::ZERO } else { Tween::default().duration };
            self.manager.main_track().set_volume(decibels(audio.volume), Tween { duration, ..Tween::default() });
        }
        let mut swapped = Vec::new();
        self.playing.retain(|id, (handle, settings, checksum)| {
            swapped.extend(audio.voices.get_key_value(id).filter(|(_, voice)| voice.sound.checksum != *checksum));
            on_either!(handle, handle => {
                // A voice that ran out by game time is left to finish, since the device lags a little.
                if audio.voices.get(id).map_or(settings.looping, |voice| voice.stopped || voice.sound.checksum != *checksum) {
                    handle.stop(Tween::default());
                    return false;
                }
                if let Some(voice) = audio.voices.get(id).filter(|voice| voice.settings != *settings) {
                    *settings = voice.settings;
                    handle.set_volume(decibels(settings.volume), Tween::default());
                    handle.set_playback_rate(PlaybackRate(settings.pitch), Tween::default());
                    handle.set_panning(Panning(settings.pan as f32), Tween::default());
                    handle.set_loop_region(loop_region(settings));
                }
                handle.state() != PlaybackState::Stopped
            })
        });
        for (&id, voice) in
            audio.voices.range(self.last_started + 1..).chain(swapped).filter(|(_, voice)| !voice.stopped)
        {
            if let Some(handle) = self.start(voice) {
                self.playing.insert(id, (handle, voice.settings, voice.sound.checksum));
            }
        }
        self.last_started = audio.last_voice;
    }

    fn start(&mut self, voice: &Voice) -> Option<Handle> {
        let settings = &voice.settings;
        macro_rules! play {
            ($data:expr) => {{
                let data = $data.volume(decibels(settings.volume)).panning(Panning(settings.pan as f32));
                let data = data.playback_rate(PlaybackRate(settings.pitch)).loop_region(loop_region(settings));
                self.manager.play(data.start_position(voice.position)).ok()?
            }};
        }
        Some(match &voice.sound.samples {
            _ if voice.sound.seconds < 1e-4 => return None,
            Samples::Decoded(data) => Handle::Decoded(play!(data)),
            Samples::Streamed(bytes) => Handle::Streamed(play!(open_stream(bytes).ok()?)),
        })
    }
}
