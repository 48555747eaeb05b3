//! What is done to a sound file before it is decoded, and what is said of one that cannot be.

use std::sync::Arc;

fn word_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// The offset of the body of a WAV file's first chunk of that name.
fn find_chunk(bytes: &[u8], name: &[u8; 4]) -> Option<usize> {
    let mut at = (bytes.get(8..12) == Some(b"WAVE")).then_some(12)?;
    while bytes.get(at..at + 4)? != name {
        at = at.checked_add(word_at(bytes, at + 4)?.checked_next_multiple_of(2)?)?.checked_add(8)?;
    }
    Some(at + 8).filter(|body| *body <= bytes.len())
}

/// Whether a WAV file's samples can end here: at the end of the file, or before a chunk or a tag.
fn can_end_at(bytes: &[u8], end: usize) -> bool {
    let is_chunk = |rest: &[u8]| {
        let has_name = rest.iter().take(4).all(|byte| byte.is_ascii_alphanumeric() || b" _".contains(byte));
        has_name && word_at(rest, 4).is_some_and(|length| length <= rest.len() - 8)
    };
    let is_end =
        |rest: &[u8]| rest.is_empty() || rest.starts_with(b"ID3") || rest.starts_with(b"TAG") || is_chunk(rest);
    [end, end.saturating_add(end % 2)].into_iter().any(|end| bytes.get(end..).is_some_and(is_end))
}

/// A program that writes a WAV file to a pipe, or is interrupted, leaves the lengths in its header wrong.
pub fn with_true_lengths(bytes: &Arc<[u8]>) -> Arc<[u8]> {
    let Some(start) = find_chunk(bytes, b"data") else { return bytes.clone() };
    let stated = word_at(bytes, start - 4).unwrap_or_default();
    let end = start.saturating_add(stated);
    let is_padded = stated > 0 && bytes.get(end..).is_some_and(|rest| rest.iter().all(|&byte| byte == 0));
    let length = if is_padded || can_end_at(bytes, end) { stated } else { bytes.len() - start };
    if length == stated && word_at(bytes, 4) == Some(bytes.len() - 8) {
        return bytes.clone();
    }
    let mut repaired = bytes.to_vec();
    repaired[..8].copy_from_slice(&[*b"RIFF", (bytes.len() as u32 - 8).to_le_bytes()].concat());
    repaired[start - 4..start].copy_from_slice(&(length as u32).to_le_bytes());
    repaired.into()
}

/// The name of a format or a codec that Carom lacks, if the file is in one that people use.
pub fn unsupported_name(bytes: &[u8]) -> Option<String> {
    /// An offset, what stands there, and the name.
    const MARKS: [(usize, &[u8], &str); 17] = [
        (28, b"OpusHead", "Opus"),
        (28, b"Speex", "Speex"),
        (4, b"ftyp", "MP4 (AAC or ALAC)"),
        (0, b"\xff\xf1", "AAC"),
        (0, b"\xff\xf9", "AAC"),
        (0, b"\x0b\x77", "AC-3"),
        (0, b"\x30\x26\xb2\x75", "WMA"),
        (0, b"\x1a\x45\xdf\xa3", "WebM or Matroska"),
        (0, b"caff", "CAF"),
        (0, b".snd", "Sun AU"),
        (0, b"wvpk", "WavPack"),
        (0, b"MAC ", "Monkey's Audio"),
        (0, b"MThd", "MIDI"),
        (0, b"Extended Module", "an XM module"),
        (0, b"IMPM", "an IT module"),
        (44, b"SCRM", "an S3M module"),
        (1080, b"M.K.", "a MOD module"),
    ];
    let wav_codec = find_chunk(bytes, b"fmt ").and_then(|body| word_at(bytes, body)).map(|word| word & 0xffff);
    let name = match wav_codec {
        Some(1 | 2 | 3 | 6 | 7 | 0x11 | 0xfffe) => return None,
        Some(0x20) => "Yamaha ADPCM",
        Some(0x31) => "GSM",
        Some(0x50 | 0x55) => "MP3 within a WAV",
        Some(0xff | 0x1610) => "AAC",
        Some(0x160..=0x163) => "WMA",
        Some(0x2000) => "AC-3",
        Some(other) => return Some(format!("the WAV codec {other:#06x}")),
        None => MARKS.iter().find(|(at, mark, _)| bytes.get(*at..).is_some_and(|rest| rest.starts_with(mark)))?.2,
    };
    Some(name.into())
}
