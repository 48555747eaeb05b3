//! Sines, powers and logarithms from IEEE operations in a fixed order, so that every machine gets the same bits. They
//! have no branches, so a loop over them compiles to vector code. Each polynomial is the function's Taylor series.

use std::f64::consts::{LN_2, TAU};

/// `coefficients[0] + coefficients[1] * x + ...`, by Horner's rule.
#[inline(always)]
fn polynomial<const COUNT: usize>(x: f32, coefficients: [f32; COUNT]) -> f32 {
    let mut sum = coefficients[COUNT - 1];
    for index in (0..COUNT - 1).rev() {
        sum = sum * x + coefficients[index];
    }
    sum
}

/// The angle within a quarter turn of zero that has the same sine. It is found in double precision, since hashes such as
/// `fract(sin(x) * 43758.5453)` take large angles.
#[inline(always)]
fn reduce(turns: f64) -> f32 {
    /// Adding this rounds to a whole number.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let rest = turns - (turns + ROUNDER - ROUNDER);
    let mirrored = 0.5 - rest.abs();
    let folded = if mirrored < rest.abs() { mirrored } else { rest.abs() };
    let folded = if folded < 0.0 { 0.0 } else { folded };
    (folded.copysign(rest) * TAU) as f32
}

#[inline(always)]
pub fn sine_of_reduced(angle: f32) -> f32 {
    let square = angle * angle;
    // The last term is adjusted to make up for those that are left out.
    let series = polynomial(square, [-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -2.466e-8]);
    angle + angle * square * series
}

#[inline(always)]
pub fn reduce_for_sine(x: f32) -> f32 {
    reduce(f64::from(x) * (1.0 / TAU))
}

#[inline(always)]
pub fn reduce_for_cosine(x: f32) -> f32 {
    reduce(f64::from(x) * (1.0 / TAU) + 0.25)
}

#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    /// Adding this rounds to a whole number, and leaves that in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    // At these ends, the power of two below has the bits of zero and of infinity.
    let x = x.clamp(-127.0, 128.0);
    let shifted = x + ROUNDER;
    let power = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    let exponent = (x - (shifted - ROUNDER)) * LN_2 as f32;
    power * polynomial(exponent, [1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0])
}

#[inline(always)]
pub fn log2(x: f32) -> f32 {
    // The mantissa is taken from the root of a half to the root of two.
    let exponent = x.to_bits().wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits()) as i32 >> 23;
    let mantissa = f32::from_bits(x.to_bits().wrapping_sub((exponent << 23) as u32));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial(ratio * ratio, [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0]);
    let result = exponent as f32 + ratio * series * (2.0 / LN_2) as f32;
    let result = if x == f32::INFINITY { x } else { result };
    let result = if x < f32::MIN_POSITIVE { f32::NEG_INFINITY } else { result };
    if x >= 0.0 { result } else { f32::NAN }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::math::rng::Generator;

    fn sin(x: f32) -> f32 {
        sine_of_reduced(reduce_for_sine(x))
    }

    fn cos(x: f32) -> f32 {
        sine_of_reduced(reduce_for_cosine(x))
    }

    #[test]
    fn each_is_within_a_few_units_in_the_last_place() {
        let mut random = Generator::sfc32(1);
        for round in 0..200_000 {
            let x = random.between(-1.0, 1.0) as f32 * [1.0, 100.0, 1e7][round % 3];
            let wide = f64::from(x);
            let error = |ours: f32, exact: f64| (f64::from(ours) - exact).abs() / exact.abs().max(1.0);
            assert!(error(sin(x), libm::sin(wide)).max(error(cos(x), libm::cos(wide))) < 2.5e-7, "{x}");
            assert!(error(log2(x.abs()), libm::log2(wide.abs())) < 2.5e-7, "{x}");
            assert!(x.abs() > 100.0 || (f64::from(exp2(x)) / libm::exp2(wide) - 1.0).abs() < 2.5e-7, "{x}");
        }
    }

    #[test]
    fn the_ends_are_exact() {
        assert_eq!(
            [exp2(3.0), exp2(-200.0), exp2(200.0), log2(8.0), log2(0.0)],
            [8.0, 0.0, f32::INFINITY, 3.0, f32::NEG_INFINITY]
        );
        assert!([sin(f32::INFINITY), exp2(f32::NAN), log2(-1.0)].iter().all(|result| result.is_nan()));
    }
}
