//! The device on Windows and macOS, through cpal.

use cpal::{
    BufferSize, Stream, StreamConfig,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};

use crate::audio::SAMPLE_RATE;

/// Plays what `render` gives, in stereo, until the result is dropped. A device that fails stops calling it.
pub fn open(render: impl Fn(&mut [f32]) + Send + 'static) -> Option<Stream> {
    let config = StreamConfig { channels: 2, sample_rate: SAMPLE_RATE, buffer_size: BufferSize::Default };
    let device = cpal::default_host().default_output_device()?;
    let stream = device.build_output_stream(config, move |samples, _| render(samples), |_| {}, None).ok()?;
    stream.play().ok().map(|()| stream)
}
