//! The list of playing sounds. It follows game time and needs no device, so a game plays the same with or without one.

use std::{
    collections::{BTreeMap, VecDeque},
    rc::Rc,
};

use super::sound::Sound;

/// Past this many voices the oldest ends.
pub const MAX_VOICES: usize = 256;
/// How many plays `Audio::played` remembers.
const MAX_PLAYED: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Settings {
    pub volume: f64,
    pub pitch: f64,
    pub pan: f64,
    pub looping: bool,
}

/// What a volume is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    All,
    Music,
    Sounds,
}

#[derive(Clone)]
pub struct Voice {
    pub sound: Rc<Sound>,
    pub settings: Settings,
    /// Seconds into the sound.
    pub position: f64,
    pub group: Group,
    /// How far it has faded in, from 0 to 1, and by how much that changes each second.
    pub fade: f64,
    fade_speed: f64,
    /// Kept for the rest of the frame, so that a mixer can tell it from one that ran out.
    pub stopped: bool,
    pub is_paused: bool,
}

#[derive(Clone)]
pub struct Played {
    pub name: String,
    pub frame: u64,
    pub settings: Settings,
}

#[derive(Clone)]
pub struct Audio {
    pub voices: BTreeMap<u64, Voice>,
    pub music: Option<u64>,
    /// For each `Group`.
    pub volumes: [f64; 3],
    pub played: VecDeque<Played>,
    pub last_voice: u64,
}

impl Default for Audio {
    fn default() -> Audio {
        Audio { voices: BTreeMap::new(), music: None, volumes: [1.0; 3], played: VecDeque::new(), last_voice: 0 }
    }
}

impl Audio {
    pub fn play(&mut self, sound: Rc<Sound>, settings: Settings, frame: u64) -> u64 {
        if self.played.len() == MAX_PLAYED {
            self.played.pop_front();
        }
        if self.voices.len() >= MAX_VOICES {
            let spare = self.voices.iter().filter(|(id, _)| Some(**id) != self.music);
            let oldest = spare.min_by_key(|(_, voice)| (!voice.stopped, voice.settings.looping)).map(|(id, _)| *id);
            self.voices.remove(&oldest.unwrap_or_default());
        }
        self.played.push_back(Played { name: sound.name.clone(), frame, settings });
        self.last_voice += 1;
        let voice = Voice {
            sound,
            settings,
            position: 0.0,
            group: Group::Sounds,
            fade: 1.0,
            fade_speed: 0.0,
            stopped: false,
            is_paused: false,
        };
        self.voices.insert(self.last_voice, voice);
        self.last_voice
    }

    /// What the voice's own volume is multiplied by.
    pub fn gain_of(&self, voice: &Voice) -> f64 {
        self.volumes[Group::All as usize] * self.volumes[voice.group as usize] * voice.fade
    }

    pub fn voice(&mut self, id: u64) -> Option<&mut Voice> {
        self.voices.get_mut(&id).filter(|voice| !voice.stopped)
    }

    pub fn stop(&mut self, id: u64) {
        if let Some(voice) = self.voice(id) {
            voice.stopped = true;
        }
    }

    pub fn current_music(&self) -> Option<(Rc<Sound>, Settings)> {
        let voice = self.voices.get(&self.music?).filter(|voice| !voice.stopped)?;
        Some((voice.sound.clone(), voice.settings))
    }

    /// Asking for the track that is already playing only changes its settings. Otherwise the old track fades out and
    /// the new one in, over `fade` seconds.
    pub fn set_music(&mut self, music: Option<(Rc<Sound>, Settings)>, fade: f64, frame: u64) {
        let current = self.music.unwrap_or_default();
        if let (Some(voice), Some((sound, settings))) = (self.voice(current), &music)
            && voice.sound.checksum == sound.checksum
        {
            voice.settings = *settings;
            return;
        }
        // Earlier tracks may still be fading out.
        for old in self.voices.values_mut().filter(|voice| voice.group == Group::Music) {
            if fade > 0.0 {
                old.fade_speed = old.fade_speed.min(-1.0 / fade);
            } else {
                old.stopped = true;
            }
        }
        self.music = music.map(|(sound, settings)| self.play(sound, settings, frame));
        if let Some(new) = self.voice(self.music.unwrap_or_default()) {
            new.group = Group::Music;
            (new.fade, new.fade_speed) = if fade > 0.0 { (0.0, 1.0 / fade) } else { (1.0, 0.0) };
        }
    }

    /// Plays a new version of the music's file in the same voice, from its start.
    pub fn swap_music(&mut self, sound: Rc<Sound>) {
        if let Some(voice) = self.voice(self.music.unwrap_or_default()) {
            voice.sound = sound;
            voice.position = 0.0;
        }
    }

    /// If the music is the first sound, it goes on as the second, from the same place.
    pub fn replace_music(&mut self, old: &Sound, new: Rc<Sound>) {
        let music = self.voice(self.music.unwrap_or_default());
        if let Some(voice) = music.filter(|voice| voice.sound.checksum == old.checksum) {
            voice.position = if voice.position < new.seconds { voice.position } else { 0.0 };
            voice.sound = new;
        }
    }

    pub fn step(&mut self, dt: f64) {
        self.voices.retain(|_, voice| {
            if !voice.is_paused {
                voice.position += dt * voice.settings.pitch;
            }
            if voice.settings.looping && voice.sound.seconds > 0.0 {
                voice.position %= voice.sound.seconds;
            }
            voice.fade = (voice.fade + dt * voice.fade_speed).clamp(0.0, 1.0);
            let has_faded_out = voice.fade_speed < 0.0 && voice.fade < 1e-9;
            !voice.stopped && !has_faded_out && (voice.settings.looping || voice.position < voice.sound.seconds - 1e-9)
        });
    }
}
