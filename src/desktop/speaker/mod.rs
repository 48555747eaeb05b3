//! The sound device. It is opened at the first sound, and again whenever it goes away. Without one, the game plays in
//! silence. A device that has gone can block any call for good, so each has a thread that no one ever waits for.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod device;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::{Duration, Instant},
};

use crate::core::audio::{Audio, Mixer};

/// A device that has not asked for samples for this long has gone.
const REPLY_TIMEOUT: Duration = Duration::from_millis(1500);
/// How often a device is checked, or looked for.
const INTERVAL: Duration = Duration::from_millis(500);

/// What the game's thread shares with the device's.
struct Output {
    mixer: Mixer,
    /// When a device last asked for samples, or else when the first sound began.
    pulled_at: Instant,
}

#[derive(Default)]
pub struct Speaker {
    output: Option<Arc<Mutex<Output>>>,
}

fn lock(output: &Mutex<Output>) -> MutexGuard<'_, Output> {
    output.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Plays for as long as `alive` lives.
fn open(output: Weak<Mutex<Output>>, alive: Weak<()>) -> Option<impl Sized> {
    device::open(move |samples: &mut [f32]| match output.upgrade().filter(|_| alive.strong_count() > 0) {
        Some(output) => {
            let mut output = lock(&output);
            output.pulled_at = Instant::now();
            output.mixer.render(samples);
        }
        None => samples.fill(0.0),
    })
}

/// Waits for a device, and plays on it until it or the speaker has gone.
fn keep_playing(output: Weak<Mutex<Output>>) {
    let alive = Arc::new(());
    let device = loop {
        match open(output.clone(), Arc::downgrade(&alive)) {
            Some(device) => break device,
            None if output.strong_count() == 0 => return,
            None => std::thread::sleep(INTERVAL),
        }
    };
    let opened_at = Instant::now();
    while output.upgrade().is_some_and(|output| lock(&output).pulled_at.max(opened_at).elapsed() < REPLY_TIMEOUT) {
        std::thread::sleep(INTERVAL);
    }
    drop(alive);
    if output.strong_count() > 0 {
        std::thread::spawn(move || keep_playing(output));
    }
    drop(device);
}

impl Speaker {
    pub fn follow(&mut self, audio: &Audio) {
        if self.output.is_none() && !audio.voices.is_empty() {
            let output = Arc::new(Mutex::new(Output { mixer: Mixer::default(), pulled_at: Instant::now() }));
            let theirs = Arc::downgrade(&output);
            std::thread::spawn(move || keep_playing(theirs));
            self.output = Some(output);
        }
        let Some(mut output) = self.output.as_deref().map(lock) else { return };
        if output.pulled_at.elapsed() < REPLY_TIMEOUT {
            output.mixer.follow(audio);
        } else {
            // The next device picks each voice up where the game then has it.
            output.mixer = Mixer::default();
        }
    }

    pub fn silence(&mut self) {
        if let Some(output) = &self.output {
            lock(output).mixer.silence();
        }
    }
}
