//! The two generators. Their sequences are part of the interface, bit for bit.

use std::f64::consts::TAU;

const TWO_TO_32: f64 = 4_294_967_296.0;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Generator {
    Sfc32([u32; 4]),
    SplitMix32(u32),
}

pub fn mix32(state: u32) -> u32 {
    let t = (state ^ state >> 16).wrapping_mul(0x21f0_aaad);
    let t = (t ^ t >> 15).wrapping_mul(0x735a_2d97);
    t ^ t >> 15
}

/// FNV-1a.
pub fn seed_from_bytes(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Whole numbers count modulo 2^32; fractions are hashed.
pub fn seed_from_number(number: f64) -> u32 {
    if number.fract() == 0.0 { number.rem_euclid(TWO_TO_32) as u32 } else { seed_from_bytes(&number.to_le_bytes()) }
}

/// As `--seed` takes it: a number or a word.
pub fn seed_from_text(text: &str) -> u32 {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    number.map_or_else(|| seed_from_bytes(text.as_bytes()), seed_from_number)
}

impl Generator {
    pub fn sfc32(seed: u32) -> Self {
        let mut words = Generator::SplitMix32(seed);
        Generator::Sfc32(std::array::from_fn(|_| words.next_u32()))
    }

    pub fn next_u32(&mut self) -> u32 {
        match self {
            Generator::SplitMix32(state) => {
                *state = state.wrapping_add(0x9e37_79b9);
                mix32(*state)
            }
            Generator::Sfc32(words) => {
                let [a, b, c, d] = *words;
                let t = a.wrapping_add(b).wrapping_add(d);
                *words = [b ^ b >> 9, c.wrapping_add(c << 3), c.rotate_left(21).wrapping_add(t), d.wrapping_add(1)];
                t
            }
        }
    }

    /// A number in `[0, 1)`.
    pub fn float(&mut self) -> f64 {
        f64::from(self.next_u32()) / TWO_TO_32
    }

    pub fn between(&mut self, lo: f64, hi: f64) -> f64 {
        lo + self.float() * (hi - lo)
    }

    /// Both ends included.
    pub fn int(&mut self, lo: f64, hi: f64) -> f64 {
        lo + (self.float() * (hi - lo + 1.0)).floor()
    }

    /// Box and Muller's transform. It always takes two draws, so a state needs no spare value.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.float())).sqrt();
        radius * libm::cos(TAU * self.float())
    }

    /// The index whose share of the total holds the next draw. `None`, and no draw, if nothing has weight.
    pub fn weighted(&mut self, weights: &[f64]) -> Option<usize> {
        let last = weights.iter().rposition(|&weight| weight > 0.0)?;
        let mut rest = self.float() * weights.iter().sum::<f64>();
        let found = weights.iter().position(|weight| {
            rest -= weight;
            rest < 0.0
        });
        found.or(Some(last))
    }
}
