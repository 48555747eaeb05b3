//! The playback of one voice: it resamples the sound to the output's rate, and applies the volume and pan.

use std::sync::Arc;

use super::{
    SAMPLE_RATE,
    decoder::{Decoder, Encoded, Frame},
    sound::Samples,
    voices::{Settings, Voice},
};

/// A change of volume or pan, and a stop, take this many frames, since a sudden one clicks.
const RAMP_FRAMES: u32 = SAMPLE_RATE / 100;

enum Source {
    Decoded(Arc<[Frame]>),
    /// With the frames of the latest packet.
    Streamed(Encoded, Option<Decoder>, Vec<Frame>),
}

pub struct Channel {
    source: Source,
    /// The next frame to take, among those that the source has at hand.
    cursor: usize,
    is_looping: bool,
    /// Four frames in a row. The output lies between the middle two, `fraction` of the way.
    window: [Frame; 4],
    fraction: f64,
    /// The source's frames for each of the output's: at a pitch of 1, and now.
    natural_step: f64,
    step: f64,
    /// How many frames past the end have entered the window.
    frames_past_end: usize,
    gain: Frame,
    wanted_gain: Frame,
    ramp_left: u32,
    is_stopping: bool,
}

/// Panning keeps the power the same.
fn gain_of(settings: &Settings, shared_gain: f64) -> Frame {
    [1.0 - settings.pan, 1.0 + settings.pan].map(|share| (share.sqrt() * settings.volume * shared_gain) as f32)
}

/// A Catmull-Rom curve through four samples, between the middle two.
fn interpolate([a, b, c, d]: [f32; 4], t: f32) -> f32 {
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}

impl Channel {
    /// Starts where the game has the voice.
    pub fn new(voice: &Voice, shared_gain: f64) -> Channel {
        let first_frame = (voice.position * f64::from(voice.sound.sample_rate)).round() as u64;
        let (source, cursor) = match &voice.sound.samples {
            Samples::Decoded(frames) => (Source::Decoded(frames.clone()), first_frame),
            Samples::Streamed(encoded) => {
                let mut decoder = encoded.decoder();
                let rest = decoder.as_mut().map_or(0, |decoder| decoder.skip(first_frame));
                (Source::Streamed(encoded.clone(), decoder, Vec::new()), rest)
            }
        };
        let natural_step = f64::from(voice.sound.sample_rate) / f64::from(SAMPLE_RATE);
        let gain = gain_of(&voice.settings, shared_gain);
        Channel {
            source,
            cursor: cursor as usize,
            is_looping: voice.settings.looping,
            window: [[0.0; 2]; 4],
            // Three frames have to enter before the first is in its place.
            fraction: 3.0,
            natural_step,
            step: natural_step * voice.settings.pitch,
            frames_past_end: 0,
            gain,
            wanted_gain: gain,
            ramp_left: 0,
            is_stopping: false,
        }
    }

    fn ramp_to(&mut self, gain: Frame) {
        if gain != self.wanted_gain {
            self.wanted_gain = gain;
            self.ramp_left = RAMP_FRAMES;
        }
    }

    pub fn set(&mut self, settings: &Settings, shared_gain: f64) {
        self.is_looping = settings.looping;
        self.step = self.natural_step * settings.pitch;
        self.ramp_to(gain_of(settings, shared_gain));
    }

    pub fn stop(&mut self) {
        self.is_stopping = true;
        self.ramp_to([0.0; 2]);
    }

    pub fn is_looping(&self) -> bool {
        self.is_looping
    }

    pub fn is_over(&self) -> bool {
        self.frames_past_end >= self.window.len() || self.is_stopping && self.ramp_left == 0
    }

    /// The next frame before the end of the sound.
    fn take_frame(&mut self) -> Option<Frame> {
        let frames = match &mut self.source {
            Source::Decoded(frames) => &frames[..],
            Source::Streamed(_, decoder, frames) => {
                while self.cursor >= frames.len() {
                    self.cursor -= frames.len();
                    frames.clear();
                    decoder.as_mut()?.read(frames).then_some(())?;
                }
                frames
            }
        };
        self.cursor += 1;
        frames.get(self.cursor - 1).copied()
    }

    /// A loop starts with a new decoder, since one that has only sought would remember the end.
    fn next_frame(&mut self) -> Frame {
        let mut frame = (self.frames_past_end == 0).then(|| self.take_frame()).flatten();
        if frame.is_none() && self.is_looping && self.frames_past_end == 0 {
            if let Source::Streamed(encoded, decoder, _) = &mut self.source {
                *decoder = encoded.decoder();
            }
            self.cursor = 0;
            frame = self.take_frame();
        }
        self.frames_past_end += usize::from(frame.is_none());
        frame.unwrap_or_default()
    }

    pub fn add_to(&mut self, output: &mut [Frame]) {
        for mixed in output {
            while self.fraction >= 1.0 {
                self.window = [self.window[1], self.window[2], self.window[3], self.next_frame()];
                self.fraction -= 1.0;
            }
            if self.is_over() {
                return;
            }
            for (side, sample) in mixed.iter_mut().enumerate() {
                self.gain[side] += (self.wanted_gain[side] - self.gain[side]) / self.ramp_left.max(1) as f32;
                *sample += interpolate(self.window.map(|frame| frame[side]), self.fraction as f32) * self.gain[side];
            }
            self.ramp_left = self.ramp_left.saturating_sub(1);
            self.fraction += self.step;
        }
    }
}
