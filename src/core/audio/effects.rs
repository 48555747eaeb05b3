//! The sounds that most games need, made from a few tones. Each seed is a variation.

use super::sound::{Sound, Tone};
use crate::core::math::{curves::Wave, rng::Generator};

/// A wave, or none for noise; its first and last frequency; its length; and its volume.
type Part = (Option<Wave>, f64, f64, f64, f64);

const SQUARE: Option<Wave> = Some(Wave::Square);
const SAW: Option<Wave> = Some(Wave::Saw);
const TRIANGLE: Option<Wave> = Some(Wave::Triangle);

/// Each one's parts play in turn, and the last fades out.
pub const EFFECTS: [(&str, &[Part]); 7] = [
    ("coin", &[(SQUARE, 990.0, 990.0, 0.06, 0.16), (SQUARE, 1485.0, 1485.0, 0.24, 0.16)]),
    ("jump", &[(SQUARE, 240.0, 380.0, 0.05, 0.17), (SQUARE, 380.0, 720.0, 0.13, 0.17)]),
    ("hit", &[(None, 1300.0, 700.0, 0.03, 0.35), (SAW, 240.0, 60.0, 0.13, 0.3)]),
    ("laser", &[(SAW, 1700.0, 900.0, 0.04, 0.2), (SAW, 900.0, 160.0, 0.16, 0.2)]),
    ("explosion", &[(None, 700.0, 260.0, 0.08, 0.45), (None, 260.0, 20.0, 0.6, 0.45)]),
    (
        "powerup",
        &[
            (TRIANGLE, 400.0, 420.0, 0.07, 0.35),
            (TRIANGLE, 500.0, 525.0, 0.07, 0.35),
            (TRIANGLE, 600.0, 630.0, 0.07, 0.35),
            (TRIANGLE, 800.0, 1000.0, 0.28, 0.35),
        ],
    ),
    ("click", &[(TRIANGLE, 1500.0, 700.0, 0.035, 0.3)]),
];

impl Sound {
    /// `index` is the position in `EFFECTS`.
    pub fn effect(index: usize, seed: u32) -> Sound {
        let (name, parts) = EFFECTS[index];
        let mut random = Generator::sfc32(seed);
        let pitch = random.between(0.75, 1.3);
        let duration_scale = random.between(0.8, 1.25);
        let bend = random.between(0.8, 1.2);
        let tones = parts.iter().enumerate().map(|(position, &(wave, from, to, length, volume))| Tone {
            wave,
            frequency: from * pitch,
            final_frequency: (from + (to - from) * bend).max(10.0) * pitch,
            length: length * duration_scale,
            attack: 0.0,
            decay: if position + 1 == parts.len() { length * duration_scale } else { 0.0 },
            volume,
        });
        Sound::of_tones(name, &tones.collect::<Vec<_>>())
    }
}
