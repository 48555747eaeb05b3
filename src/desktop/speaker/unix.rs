//! The device on Linux and macOS, through maudio. That loads the system's library when it runs, converts to the
//! device's own rate, and follows the default device.

use maudio::{
    audio::sample_rate::SampleRate,
    backend::Backend,
    context::ContextBuilder,
    device::{
        Device,
        device_builder::{DeviceBuilder, DeviceBuilderOps},
    },
};

/// ALSA floods standard error when it finds no card, so it is asked only if there is one.
fn has_card() -> bool {
    let plays = |name: String| name.starts_with("pcm") && name.ends_with('p');
    let mut devices = std::fs::read_dir("/dev/snd").into_iter().flatten().flatten();
    devices.any(|device| plays(device.file_name().to_string_lossy().into()))
}

/// Plays what `render` gives, in stereo, until the result is dropped.
pub fn open(render: impl Fn(&mut [f32]) + Send + 'static) -> Option<Device<f32>> {
    const _: () = assert!(crate::core::audio::SAMPLE_RATE == 48_000);
    let mut context = ContextBuilder::new();
    // Each system skips those that it lacks. The list leaves out the backend that plays nothing.
    let backends = [Backend::CoreAudio, Backend::PulseAudio];
    context.preferred_backends(backends.into_iter().chain(has_card().then_some(Backend::Alsa)));
    let mut builder = DeviceBuilder::playback().f32();
    builder.context(&context.build().ok()?).sample_rate(SampleRate::Sr48000).playback_channels(2);
    let mut device = builder.with_callback(move |_, samples| render(samples)).ok()?;
    device.device_start().ok().map(|()| device)
}
