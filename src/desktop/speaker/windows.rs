//! The device on Windows, through cpal, since maudio does not compile for MinGW. Windows converts the rate.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use cpal::{
    BufferSize, Stream, StreamConfig,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};

use crate::core::audio::SAMPLE_RATE;

/// Plays what `render` gives, in stereo, until the result is dropped. It is not called again once the device has
/// failed, or is no longer the default one.
pub fn open(render: impl Fn(&mut [f32]) + Send + 'static) -> Option<Stream> {
    let config = StreamConfig { channels: 2, sample_rate: SAMPLE_RATE, buffer_size: BufferSize::Default };
    let device = cpal::default_host().default_output_device()?;
    let is_invalid = Arc::new(AtomicBool::new(false));
    let shared = is_invalid.clone();
    let play = move |samples: &mut [f32], _: &_| {
        if is_invalid.load(Ordering::Relaxed) { samples.fill(0.0) } else { render(samples) }
    };
    let note_error = move |error: cpal::Error| {
        shared.fetch_or(matches!(error.kind(), cpal::ErrorKind::StreamInvalidated), Ordering::Relaxed);
    };
    let stream = device.build_output_stream(config, play, note_error, None).ok()?;
    stream.play().ok().map(|()| stream)
}
