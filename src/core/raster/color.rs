//! Colours: their names, their numbers in scripts, and their premultiplied pixels.

use crate::core::{math::scalar::lerp, util::suggest::did_you_mean};

/// `0xAARRGGBB`, not premultiplied.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Color(pub u32);

/// `a * b / 255`, rounded.
#[inline(always)]
pub fn scale_byte(a: u32, b: u32) -> u32 {
    let product = a * b + 128;
    (product + (product >> 8)) >> 8
}

/// Every channel times `factor / 255`, rounded as `scale_byte` does.
#[inline(always)]
pub fn scale_pixel(pixel: u32, factor: u32) -> u32 {
    let two = |channels: u32| {
        let product = (channels & 0x00ff_00ff) * factor + 0x0080_0080;
        (product + (product >> 8 & 0x00ff_00ff)) >> 8 & 0x00ff_00ff
    };
    two(pixel) | two(pixel >> 8) << 8
}

#[derive(Debug, thiserror::Error)]
pub enum ColorError {
    #[error("{0:?} is not \"#rgb\", \"#rrggbb\" or \"#rrggbbaa\"")]
    BadHex(String),
    #[error("no colour is named {name:?}{suggestion}")]
    UnknownName { name: String, suggestion: String },
}

impl Color {
    pub const WHITE: Color = Color(0xffff_ffff);
    pub const BLACK: Color = Color(0xff00_0000);

    /// A script's colour holds its transparency above bit 32, so that `0xRRGGBB` is opaque and an eight-digit
    /// number is no colour.
    #[inline]
    pub fn from_number(number: f64) -> Option<Color> {
        let bits = number as i64;
        (bits as f64 == number && bits & !0xff_00ff_ffff == 0)
            .then_some(Color(bits as u32 | !((bits >> 32) as u32) << 24))
    }

    pub fn to_number(self) -> f64 {
        (u64::from(self.0 & 0xff_ffff) | u64::from(!self.0 >> 24) << 32) as f64
    }

    pub fn parse(text: &str) -> Result<Color, ColorError> {
        let is_hex = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let is_name = || csscolorparser::NAMED_COLORS.keys().any(|name| name.as_str().eq_ignore_ascii_case(text));
        let is_known = text.strip_prefix('#').map_or_else(|| is_name() || text == "transparent", is_hex);
        match is_known.then(|| csscolorparser::parse(text)) {
            Some(Ok(color)) => Ok(Color(u32::from_be_bytes(color.to_rgba8()).rotate_right(8))),
            _ if text.starts_with('#') => Err(ColorError::BadHex(text.into())),
            _ => {
                let names = csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str());
                Err(ColorError::UnknownName { name: text.into(), suggestion: did_you_mean(text, names) })
            }
        }
    }

    /// Channels from 0 to 255 and alpha from 0 to 1; what lies beyond is clamped.
    pub fn rgba(red: f64, green: f64, blue: f64, alpha: f64) -> Color {
        Color(u32::from_be_bytes([alpha * 255.0, red, green, blue].map(|channel| (channel + 0.5) as u8)))
    }

    /// All from 0 to 1. The hue wraps.
    pub fn hsva(hue: f64, saturation: f64, value: f64, alpha: f64) -> Color {
        let channel = |sextant: f64| {
            let position = (sextant + hue.rem_euclid(1.0) * 6.0) % 6.0;
            255.0
                * value.clamp(0.0, 1.0)
                * (1.0 - saturation.clamp(0.0, 1.0) * position.min(4.0 - position).clamp(0.0, 1.0))
        };
        Color::rgba(channel(5.0), channel(3.0), channel(1.0), alpha)
    }

    pub fn channels(self) -> [f64; 4] {
        let [alpha, red, green, blue] = self.0.to_be_bytes().map(f64::from);
        [red, green, blue, alpha / 255.0]
    }

    pub fn mix(self, other: Color, t: f64) -> Color {
        let from = self.channels();
        let to = other.channels();
        let [red, green, blue, alpha] = std::array::from_fn(|index| lerp(from[index], to[index], t.clamp(0.0, 1.0)));
        Color::rgba(red, green, blue, alpha)
    }

    pub fn times(self, other: Color) -> Color {
        let a = self.0.to_be_bytes();
        let b = other.0.to_be_bytes();
        Color(u32::from_be_bytes(std::array::from_fn(|index| scale_byte(a[index].into(), b[index].into()) as u8)))
    }

    pub fn with_alpha(self, alpha: f64) -> Color {
        Color(self.0 & 0xff_ffff | u32::from((alpha * 255.0 + 0.5) as u8) << 24)
    }

    pub fn faded(self, factor: f64) -> Color {
        self.with_alpha(f64::from(self.0 >> 24) / 255.0 * factor.min(1.0))
    }

    #[inline]
    pub fn to_pixel(self) -> u32 {
        scale_pixel(self.0 | 0xff00_0000, self.0 >> 24)
    }

    pub fn from_pixel(pixel: u32) -> Color {
        let [alpha, red, green, blue] = pixel.to_be_bytes();
        let straight = |channel: u8| {
            (u32::from(channel) * 255 + u32::from(alpha / 2)).checked_div(alpha.into()).unwrap_or(0).min(255) as u8
        };
        Color(u32::from_be_bytes([alpha, straight(red), straight(green), straight(blue)]))
    }
}

/// A share from 0 to 1 as a byte, by a sum that leaves it in the low bits and so suits vector code.
#[inline(always)]
pub fn to_byte(share: f32) -> u8 {
    (share * 255.0 + 8_388_608.0).to_bits() as u8
}

#[inline(always)]
pub fn saturate(share: f32) -> f32 {
    let share = if share > 0.0 { share } else { 0.0 };
    if share < 1.0 { share } else { 1.0 }
}
