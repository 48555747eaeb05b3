//! Keeps a set of channels in step with a game's voices, and mixes them for whoever pulls the samples.

use super::{
    channel::Channel,
    voices::{Audio, MAX_VOICES},
};

struct Playing {
    /// The voice's id and its sound's checksum. A channel that is fading out belongs to no voice.
    voice: Option<(u64, u64)>,
    channel: Channel,
}

#[derive(Default)]
pub struct Mixer {
    playing: Vec<Playing>,
    last_started: u64,
    /// The voices that have no channel until they are resumed.
    paused: Vec<u64>,
}

impl Playing {
    fn stop(&mut self) {
        self.voice = None;
        self.channel.stop();
    }
}

impl Mixer {
    /// Fades everything out. The next `follow` picks each voice up where the game has it.
    pub fn silence(&mut self) {
        for playing in &mut self.playing {
            playing.stop();
        }
        self.last_started = 0;
        self.paused.clear();
    }

    pub fn follow(&mut self, audio: &Audio) {
        let mut swapped = Vec::new();
        for playing in &mut self.playing {
            let Some((id, checksum)) = playing.voice else { continue };
            match audio.voices.get_key_value(&id) {
                // A voice that ran out by game time is left to finish, since the device lags a little, and so is one from
                // before `carom.restart`. One that the game has yet to start was taken back by a rollback.
                None if !playing.channel.is_looping() && id <= audio.last_voice => {}
                Some((_, voice)) if !voice.stopped && !voice.is_paused && voice.sound.checksum == checksum => {
                    playing.channel.set(&voice.settings, audio.gain_of(voice));
                }
                ended => {
                    swapped.extend(ended);
                    playing.stop();
                }
            }
        }
        swapped.extend(self.paused.drain(..).filter_map(|id| audio.voices.get_key_value(&id)));
        for (&id, voice) in audio.voices.range(self.last_started + 1..).chain(swapped) {
            if voice.is_paused {
                self.paused.push(id);
            } else if !voice.stopped {
                let channel = Channel::new(voice, audio.gain_of(voice));
                self.playing.push(Playing { voice: Some((id, voice.sound.checksum)), channel });
            }
        }
        self.last_started = audio.last_voice;
        // Channels pile up only while no one is pulling samples.
        let excess = self.playing.len().saturating_sub(2 * MAX_VOICES);
        let is_spare = |playing: &mut Playing| playing.voice.is_none_or(|(id, _)| !audio.voices.contains_key(&id));
        self.playing.extract_if(.., is_spare).take(excess).for_each(drop);
    }

    /// Fills a buffer with the next stereo samples.
    pub fn render(&mut self, samples: &mut [f32]) {
        samples.fill(0.0);
        for playing in &mut self.playing {
            playing.channel.add_to(samples.as_chunks_mut().0);
        }
        self.playing.retain(|playing| !playing.channel.is_over());
        for sample in samples {
            *sample = if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) };
        }
    }
}
