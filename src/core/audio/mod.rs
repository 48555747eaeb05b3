//! Sounds, and which of them are playing by game time. A `Mixer` follows that state and makes the samples,
//! so a game runs the same with a device, without one, and in re-simulation.

mod channel;
mod decoder;
mod effects;
mod formats;
mod mixer;
mod sound;
mod voices;

#[cfg(test)]
mod tests;

pub use effects::EFFECTS;
pub use mixer::Mixer;
pub use sound::{SAMPLE_RATE, Sound, Tone};
pub use voices::{Audio, Group, Settings};
