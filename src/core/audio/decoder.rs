//! A sound file as stereo frames, a packet at a time. It trusts no length that a header states, and has no thread.

use std::{io::Cursor, sync::Arc};

use symphonia::core::{
    audio::Channels,
    codecs::audio::{AudioDecoder, well_known::CODEC_ID_MP3},
    errors::Error,
    formats::{FormatReader, TrackType},
    io::MediaSourceStream,
    packet::Packet,
    units::Duration,
};

use super::formats::{unsupported_name, with_true_lengths};
use crate::core::util::decode::DecodeError;

/// The left and right samples of one moment.
pub type Frame = [f32; 2];

/// A file that is known to open, with its true length.
#[derive(Clone)]
pub struct Encoded {
    bytes: Arc<[u8]>,
    pub sample_rate: u32,
    pub frame_count: u64,
}

pub struct Decoder {
    reader: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    sample_rate: u32,
    /// For an MP3, the silence that its encoder added at the end. Symphonia cuts that by the stated length, so we do.
    mp3_padding: Option<u64>,
    frames_left: u64,
    interleaved: Vec<f32>,
    pub good_packets: usize,
}

fn codec_for(reader: &dyn FormatReader) -> Result<(Box<dyn AudioDecoder>, u32), Error> {
    let track = reader.default_track(TrackType::Audio).ok_or(Error::Unsupported("it has no sound"))?;
    let parameters =
        track.codec_params.as_ref().and_then(|it| it.audio()).ok_or(Error::Unsupported("unknown codec"))?;
    Ok((symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default())?, track.id))
}

/// How much of each channel goes to the left and to the right.
fn stereo_shares(channels: &Channels) -> Vec<Frame> {
    const HALF: f32 = std::f32::consts::FRAC_1_SQRT_2;
    /// In the order of a WAV file's channel mask: front, centre, bass, rear, inner front, rear centre, sides.
    const BY_POSITION: [Frame; 11] = [
        [1.0, 0.0],
        [0.0, 1.0],
        [HALF, HALF],
        [0.0, 0.0],
        [HALF, 0.0],
        [0.0, HALF],
        [1.0, 0.0],
        [0.0, 1.0],
        [0.5, 0.5],
        [HALF, 0.0],
        [0.0, HALF],
    ];
    let shares: Vec<Frame> = match channels {
        _ if channels.count() == 1 => vec![[1.0, 1.0]],
        Channels::Positioned(positions) if channels.count() > 2 => {
            let share = |bit: u64| BY_POSITION.get(bit.trailing_zeros() as usize).copied().unwrap_or([0.5, 0.5]);
            positions.iter().map(|position| share(position.bits())).collect()
        }
        _ => (0..channels.count()).map(|index| BY_POSITION[index % 2]).collect(),
    };
    // Scaled so that all the channels together cannot clip.
    let total = [0, 1].map(|side| shares.iter().map(|share| share[side]).sum::<f32>()).into_iter().fold(1.0, f32::max);
    shares.into_iter().map(|share| share.map(|part| part / total)).collect()
}

impl Encoded {
    /// Goes through the file's packets to count its frames, and decodes only enough to know that it can.
    pub fn open(file: &Arc<[u8]>) -> Result<Encoded, DecodeError> {
        if let Some(name) = unsupported_name(file) {
            return Err(
                format!("it is {name}, which is not supported; convert it to WAV, Ogg Vorbis, MP3 or FLAC").into()
            );
        }
        let unplayable = |why: &dyn std::fmt::Display| format!("it is not a whole WAV, OGG, MP3 or FLAC file ({why})");
        let bytes = with_true_lengths(file);
        let mut decoder = Decoder::open(&bytes, u64::MAX).map_err(|error| unplayable(&error))?;
        let mut frame_count = 0;
        while let Some(packet) = decoder.next_packet() {
            frame_count += packet.dur.get();
            if decoder.good_packets == 0 {
                decoder.decode(&packet, &mut Vec::new());
            }
        }
        if decoder.sample_rate == 0 || frame_count > 0 && decoder.good_packets == 0 {
            return Err(unplayable(&"none of it can be decoded").into());
        }
        let frame_count = frame_count.saturating_sub(decoder.mp3_padding.unwrap_or(0));
        Ok(Encoded { bytes, sample_rate: decoder.sample_rate, frame_count })
    }

    pub fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    pub fn decoder(&self) -> Option<Decoder> {
        Decoder::open(&self.bytes, self.frame_count).ok()
    }
}

impl Decoder {
    fn open(bytes: &Arc<[u8]>, frames_left: u64) -> Result<Decoder, Error> {
        let source = MediaSourceStream::new(Box::new(Cursor::new(bytes.clone())), Default::default());
        let probe = symphonia::default::get_probe();
        let reader = probe.probe(&Default::default(), source, Default::default(), Default::default())?;
        let (codec, track) = codec_for(&*reader)?;
        let padding = reader.default_track(TrackType::Audio).and_then(|track| track.padding).unwrap_or(0);
        Ok(Decoder {
            sample_rate: codec.codec_params().sample_rate.unwrap_or(0),
            mp3_padding: (codec.codec_params().codec == CODEC_ID_MP3).then_some(padding.into()),
            reader,
            codec,
            track,
            frames_left,
            interleaved: Vec::new(),
            good_packets: 0,
        })
    }

    /// A file that is cut short simply ends.
    fn next_packet(&mut self) -> Option<Packet> {
        /// Damage is passed over, but not without end.
        const MAX_ERRORS: usize = 1000;
        let mut errors = 0;
        while errors < MAX_ERRORS {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track => {}
                Ok(Some(mut packet)) => {
                    if self.mp3_padding.is_some() {
                        let whole: u64 = if self.sample_rate >= 32_000 { 1152 } else { 576 };
                        packet.dur = Duration::new(whole.saturating_sub(packet.trim_start.get()));
                        packet.trim_end = Duration::ZERO;
                    }
                    return Some(packet);
                }
                // Another Ogg stream follows the first.
                Err(Error::ResetRequired) => (self.codec, self.track) = codec_for(&*self.reader).ok()?,
                Err(Error::DecodeError(_)) => errors += 1,
                Ok(None) | Err(_) => break,
            }
        }
        None
    }

    /// A damaged packet gives silence of its length.
    fn decode(&mut self, packet: &Packet, frames: &mut Vec<Frame>) {
        let Ok(decoded) = self.codec.decode(packet) else {
            return frames.resize(frames.len() + packet.dur.get().min(1 << 20) as usize, [0.0; 2]);
        };
        self.good_packets += 1;
        let shares = stereo_shares(decoded.spec().channels());
        decoded.copy_to_vec_interleaved(&mut self.interleaved);
        let mix = |samples: &[f32]| {
            [0, 1].map(|side| samples.iter().zip(&shares).map(|(sample, share)| sample * share[side]).sum::<f32>())
        };
        frames.extend(self.interleaved.chunks_exact(shares.len().max(1)).map(mix));
    }

    /// Appends the next packet's frames, of which there may be none. Returns false at the end.
    pub fn read(&mut self, frames: &mut Vec<Frame>) -> bool {
        let Some(packet) = (self.frames_left > 0).then(|| self.next_packet()).flatten() else { return false };
        let start = frames.len();
        self.decode(&packet, frames);
        let count = self.frames_left.min((frames.len() - start) as u64);
        frames.truncate(start + count as usize);
        self.frames_left -= count;
        true
    }

    /// Passes over most of that many frames without decoding them, and returns how many are left to pass over. Those
    /// give the codec time to settle.
    pub fn skip(&mut self, mut count: u64) -> u64 {
        const SETTLING: u64 = 1 << 15;
        while count > 2 * SETTLING
            && let Some(packet) = self.next_packet()
        {
            // Vorbis gives nothing for the first packet that it is shown.
            if count.saturating_sub(packet.dur.get()) <= 2 * SETTLING {
                self.decode(&packet, &mut Vec::new());
            }
            count = count.saturating_sub(packet.dur.get());
            self.frames_left = self.frames_left.saturating_sub(packet.dur.get());
        }
        count
    }
}
