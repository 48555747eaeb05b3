//! The sound device. It is opened at the first sound; without one, the game plays in silence.

use maudio::{
    audio::sample_rate::SampleRate,
    context::ContextBuilder,
    device::{
        Device,
        device_builder::{DeviceBuilder, DeviceBuilderOps},
    },
};

use crate::audio::{Audio, Mixer};

#[derive(Default)]
pub struct Speaker {
    has_tried: bool,
    output: Option<(Mixer, Device<f32>)>,
}

/// ALSA floods standard error when it finds no card, so it is asked only if there is one.
#[cfg(target_os = "linux")]
fn choose_backends(context: &mut ContextBuilder) {
    use maudio::backend::Backend;
    let plays = |name: String| name.starts_with("pcm") && name.ends_with('p');
    let mut devices = std::fs::read_dir("/dev/snd").into_iter().flatten().flatten();
    let has_card = devices.any(|device| plays(device.file_name().to_string_lossy().into()));
    context.preferred_backends([Backend::PulseAudio].into_iter().chain(has_card.then_some(Backend::Alsa)));
}

#[cfg(not(target_os = "linux"))]
fn choose_backends(_: &mut ContextBuilder) {}

fn open() -> Option<(Mixer, Device<f32>)> {
    const _: () = assert!(crate::audio::SAMPLE_RATE == 48_000);
    let ((mixer, mut render), mut context) = (Mixer::new(), ContextBuilder::new());
    choose_backends(&mut context);
    let mut builder = DeviceBuilder::playback().f32();
    builder.context(&context.build().ok()?).sample_rate(SampleRate::Sr48000).playback_channels(2);
    let mut device = builder.with_callback(move |_, samples| render(samples)).ok()?;
    device.device_start().ok().map(|()| (mixer, device))
}

impl Speaker {
    pub fn follow(&mut self, audio: &Audio) {
        if !audio.voices.is_empty() && !std::mem::replace(&mut self.has_tried, true) {
            self.output = open();
        }
        self.output.iter_mut().for_each(|(mixer, _)| mixer.follow(audio));
    }

    pub fn silence(&mut self) {
        self.output.iter_mut().for_each(|(mixer, _)| mixer.silence());
    }
}
