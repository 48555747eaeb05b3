//! Sounds from files, and tones made from numbers.

use std::{io::Cursor, sync::Arc};

use kira::{
    Frame,
    sound::{FromFileError, static_sound::StaticSoundData, streaming::StreamingSoundData},
};
use xxhash_rust::xxh3::xxh3_64;

use super::SAMPLE_RATE;
use crate::math::{curves::Wave, rng::Generator, scalar::lerp};

pub enum Samples {
    Decoded(Box<StaticSoundData>),
    /// A file's bytes, decoded as they play.
    Streamed(Arc<[u8]>),
}

pub struct Sound {
    pub name: String,
    pub seconds: f64,
    pub checksum: u64,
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

fn unplayable(error: FromFileError) -> String {
    format!("it is not a whole WAV, OGG, MP3 or FLAC file ({error})")
}

pub(super) fn open_stream(bytes: &Arc<[u8]>) -> Result<StreamingSoundData<FromFileError>, String> {
    StreamingSoundData::from_cursor(Cursor::new(bytes.clone())).map_err(unplayable)
}

impl Sound {
    pub const BYTES_PER_FRAME: usize = size_of::<Frame>();

    /// `admit` may refuse a count of frames before they are decoded.
    pub fn decode(
        name: &str,
        bytes: Arc<[u8]>,
        admit: impl FnOnce(usize) -> Result<(), String>,
    ) -> Result<Sound, String> {
        admit(open_stream(&bytes).map_or(0, |stream| stream.num_frames()))?;
        let checksum = xxh3_64(&bytes);
        let data = StaticSoundData::from_cursor(Cursor::new(bytes)).map_err(unplayable)?;
        if data.sample_rate == 0 {
            return Err("its sample rate is zero".into());
        }
        let seconds = data.num_frames() as f64 / f64::from(data.sample_rate);
        Ok(Sound { name: name.into(), seconds, checksum, samples: Samples::Decoded(Box::new(data)) })
    }

    /// A file that does not state its length cannot be streamed, and is decoded instead.
    pub fn stream(name: &str, bytes: Arc<[u8]>) -> Result<Sound, String> {
        let Ok(stream) = open_stream(&bytes) else { return Sound::decode(name, bytes, |_| Ok(())) };
        let seconds = stream.duration().as_secs_f64();
        Ok(Sound { name: name.into(), seconds, checksum: xxh3_64(&bytes), samples: Samples::Streamed(bytes) })
    }

    pub fn tone(name: &str, tone: &Tone) -> Sound {
        // Even a tone with no attack or decay fades this briefly, since a sudden edge clicks.
        const LEAST_FADE: f64 = 0.002;
        let rate = f64::from(SAMPLE_RATE);
        let (mut phase, mut noise, mut held) = (0.25, Generator::sfc32(1), 0.0);
        let sample = |index: usize| {
            let (time, before) = (index as f64 / rate, phase);
            phase += lerp(tone.frequency, tone.final_frequency, time / tone.length) / rate;
            // Noise takes a new value eight times a cycle, so that its frequency sets how bright it is.
            if index == 0 || f64::floor(phase * 8.0) != f64::floor(before * 8.0) {
                held = noise.float();
            }
            let rise = time / tone.attack.max(LEAST_FADE);
            let envelope = rise.min((tone.length - time) / tone.decay.max(LEAST_FADE)).min(1.0);
            Frame::from_mono(
                ((tone.wave.map_or(held, |wave| wave.at(before)) * 2.0 - 1.0) * envelope * tone.volume) as f32,
            )
        };
        let frames = (0..(tone.length * rate).round() as usize).map(sample).collect();
        let data = StaticSoundData { sample_rate: SAMPLE_RATE, frames, settings: Default::default(), slice: None };
        let checksum = xxh3_64(format!("{tone:?}").as_bytes());
        Sound { name: name.into(), seconds: tone.length, checksum, samples: Samples::Decoded(Box::new(data)) }
    }

    pub fn bytes(&self) -> usize {
        match &self.samples {
            Samples::Decoded(data) => data.frames.len() * Sound::BYTES_PER_FRAME,
            Samples::Streamed(bytes) => bytes.len(),
        }
    }
}
