//! Sounds from files, and tones made from numbers.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::decoder::{Encoded, Frame};
use crate::core::{
    math::{curves::Wave, rng::Generator, scalar::lerp},
    util::decode::DecodeError,
};

pub const SAMPLE_RATE: u32 = 48_000;

pub enum Samples {
    Decoded(Arc<[Frame]>),
    /// Decoded as it plays.
    Streamed(Encoded),
}

pub struct Sound {
    pub name: String,
    pub seconds: f64,
    pub checksum: u64,
    pub(super) sample_rate: u32,
    pub(super) samples: Samples,
}

#[derive(Debug)]
pub struct Tone {
    /// `None` is noise.
    pub wave: Option<Wave>,
    pub frequency: f64,
    pub final_frequency: f64,
    pub length: f64,
    pub attack: f64,
    pub decay: f64,
    pub volume: f64,
}

fn frames_of(tone: &Tone) -> impl Iterator<Item = Frame> {
    // Even a tone with no attack or decay fades this briefly, since a sudden edge clicks.
    const LEAST_FADE: f64 = 0.002;
    let rate = f64::from(SAMPLE_RATE);
    let mut phase = 0.25;
    let mut noise = Generator::sfc32(1);
    let mut held = 0.0;
    let sample = move |index: usize| {
        let time = index as f64 / rate;
        let before = phase;
        phase += lerp(tone.frequency, tone.final_frequency, time / tone.length) / rate;
        // Noise takes a new value eight times a cycle, so that its frequency sets how bright it is.
        if index == 0 || f64::floor(phase * 8.0) != f64::floor(before * 8.0) {
            held = noise.float();
        }
        let rise = time / tone.attack.max(LEAST_FADE);
        let envelope = rise.min((tone.length - time) / tone.decay.max(LEAST_FADE)).min(1.0);
        [((tone.wave.map_or(held, |wave| wave.at(before)) * 2.0 - 1.0) * envelope * tone.volume) as f32; 2]
    };
    (0..(tone.length * rate).round() as usize).map(sample)
}

impl Sound {
    pub const BYTES_PER_FRAME: usize = size_of::<Frame>();

    /// `reserve` may refuse a count of frames before they are decoded.
    pub fn decode(
        name: &str,
        bytes: Arc<[u8]>,
        reserve: impl FnOnce(usize) -> Result<(), DecodeError>,
    ) -> Result<Sound, DecodeError> {
        let encoded = Encoded::open(&bytes)?;
        reserve(usize::try_from(encoded.frame_count).unwrap_or(usize::MAX))?;
        let mut frames = Vec::with_capacity(encoded.frame_count as usize);
        if let Some(mut decoder) = encoded.decoder() {
            while decoder.read(&mut frames) {}
        }
        Ok(Sound::of_file(name, &bytes, &encoded, Samples::Decoded(frames.into())))
    }

    pub fn stream(name: &str, bytes: Arc<[u8]>) -> Result<Sound, DecodeError> {
        let encoded = Encoded::open(&bytes)?;
        Ok(Sound::of_file(name, &bytes, &encoded, Samples::Streamed(encoded.clone())))
    }

    fn of_file(name: &str, bytes: &[u8], encoded: &Encoded, samples: Samples) -> Sound {
        let Encoded { sample_rate, frame_count, .. } = *encoded;
        let seconds = frame_count as f64 / f64::from(sample_rate);
        Sound { name: name.into(), seconds, checksum: xxh3_64(bytes), sample_rate, samples }
    }

    pub fn tone(name: &str, tone: &Tone) -> Sound {
        Sound::of_tones(name, std::slice::from_ref(tone))
    }

    /// They play in turn.
    pub fn of_tones(name: &str, tones: &[Tone]) -> Sound {
        Sound {
            name: name.into(),
            seconds: tones.iter().map(|tone| tone.length).sum(),
            checksum: xxh3_64(format!("{tones:?}").as_bytes()),
            sample_rate: SAMPLE_RATE,
            samples: Samples::Decoded(tones.iter().flat_map(frames_of).collect()),
        }
    }

    /// Each tone plays from its own time in seconds.
    pub fn tune(notes: &[(f64, Tone)], seconds: f64) -> Sound {
        let frame_at = |time: f64| (time * f64::from(SAMPLE_RATE)).round() as usize;
        let mut frames = vec![Frame::default(); frame_at(seconds)];
        for (start, tone) in notes {
            for (mixed, frame) in frames.iter_mut().skip(frame_at(*start)).zip(frames_of(tone)) {
                *mixed = [mixed[0] + frame[0], mixed[1] + frame[1]];
            }
        }
        Sound {
            name: "tune".into(),
            seconds: frames.len() as f64 / f64::from(SAMPLE_RATE),
            checksum: xxh3_64(format!("{notes:?} {seconds}").as_bytes()),
            sample_rate: SAMPLE_RATE,
            samples: Samples::Decoded(frames.into()),
        }
    }

    /// Whether it is a file that is decoded as it plays.
    pub fn is_streamed(&self) -> bool {
        matches!(self.samples, Samples::Streamed(_))
    }

    pub fn bytes(&self) -> usize {
        match &self.samples {
            Samples::Decoded(frames) => frames.len() * Sound::BYTES_PER_FRAME,
            Samples::Streamed(encoded) => encoded.byte_count(),
        }
    }
}
