//! The blend modes of a layer in Aseprite or Tiled. The formulas are those of W3C's Compositing and Blending, and they
//! round as Aseprite does.

use glam::DVec3;

use super::{Bitmap, Blend, Color, Painter, pen::Pen};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum BlendMode {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    Add,
    Subtract,
    Divide,
}

/// In the order of Aseprite's numbers, and with Tiled's names.
const MODES: [(&str, BlendMode); 19] = [
    ("normal", BlendMode::Normal),
    ("multiply", BlendMode::Multiply),
    ("screen", BlendMode::Screen),
    ("overlay", BlendMode::Overlay),
    ("darken", BlendMode::Darken),
    ("lighten", BlendMode::Lighten),
    ("color-dodge", BlendMode::ColorDodge),
    ("color-burn", BlendMode::ColorBurn),
    ("hard-light", BlendMode::HardLight),
    ("soft-light", BlendMode::SoftLight),
    ("difference", BlendMode::Difference),
    ("exclusion", BlendMode::Exclusion),
    ("hue", BlendMode::Hue),
    ("saturation", BlendMode::Saturation),
    ("color", BlendMode::Color),
    ("luminosity", BlendMode::Luminosity),
    ("add", BlendMode::Add),
    ("subtract", BlendMode::Subtract),
    ("divide", BlendMode::Divide),
];

/// Red, green and blue, from 0 to 255.
type Rgb = [i32; 3];

fn split(color: Color) -> (Rgb, i32) {
    let [alpha, red, green, blue] = color.0.to_be_bytes().map(i32::from);
    ([red, green, blue], alpha)
}

fn join([red, green, blue]: Rgb, alpha: i32) -> Color {
    Color(u32::from_be_bytes([alpha, red, green, blue].map(|channel| channel as u8)))
}

/// `a * b / 255`, rounded. `a` may be negative.
fn multiply(a: i32, b: i32) -> i32 {
    let product = a * b + 128;
    (product + (product >> 8)) >> 8
}

/// `a * 255 / b`, rounded, and at most 255.
fn divide(a: i32, b: i32) -> i32 {
    match a {
        0 => 0,
        _ if a >= b => 255,
        _ => (a * 255 + b / 2) / b,
    }
}

fn screen(backdrop: i32, source: i32) -> i32 {
    backdrop + source - multiply(backdrop, source)
}

fn hard_light(backdrop: i32, source: i32) -> i32 {
    if source < 128 { multiply(backdrop, 2 * source) } else { screen(backdrop, 2 * source - 255) }
}

fn soft_light(backdrop: i32, source: i32) -> i32 {
    let backdrop = f64::from(backdrop) / 255.0;
    let source = f64::from(source) / 255.0;
    let result = if source <= 0.5 {
        backdrop - (1.0 - 2.0 * source) * backdrop * (1.0 - backdrop)
    } else {
        let curve =
            if backdrop <= 0.25 { ((16.0 * backdrop - 12.0) * backdrop + 4.0) * backdrop } else { backdrop.sqrt() };
        backdrop + (2.0 * source - 1.0) * (curve - backdrop)
    };
    (result * 255.0 + 0.5) as i32
}

fn luminosity(color: DVec3) -> f64 {
    color.dot(DVec3::new(0.3, 0.59, 0.11))
}

fn saturation(color: DVec3) -> f64 {
    color.max_element() - color.min_element()
}

fn with_luminosity(color: DVec3, wanted: f64) -> DVec3 {
    let mut color = color + (wanted - luminosity(color));
    let middle = luminosity(color);
    let lowest = color.min_element();
    let highest = color.max_element();
    if lowest < 0.0 {
        color = middle + (color - middle) * middle / (middle - lowest);
    }
    if highest > 1.0 {
        color = middle + (color - middle) * (1.0 - middle) / (highest - middle);
    }
    color
}

fn with_saturation(color: DVec3, wanted: f64) -> DVec3 {
    let range = saturation(color);
    if range > 0.0 { (color - color.min_element()) * wanted / range } else { DVec3::ZERO }
}

/// Paints a colour over another.
fn over(backdrop: Color, source: Rgb, source_alpha: i32) -> Color {
    let (under, under_alpha) = split(backdrop);
    if under_alpha == 0 {
        return join(source, source_alpha);
    }
    let alpha = source_alpha + under_alpha - multiply(under_alpha, source_alpha);
    join(std::array::from_fn(|index| under[index] + (source[index] - under[index]) * source_alpha / alpha), alpha)
}

/// The two colours have one alpha. `share` is out of 255.
fn interpolate(from: Color, to: Color, share: i32) -> Color {
    let (from, alpha) = split(from);
    let (to, _) = split(to);
    join(std::array::from_fn(|index| from[index] + multiply(to[index] - from[index], share)), alpha)
}

impl BlendMode {
    pub fn from_number(number: u16) -> Option<BlendMode> {
        MODES.get(usize::from(number)).map(|(_, mode)| *mode)
    }

    pub fn from_name(name: &str) -> Option<BlendMode> {
        MODES.iter().find(|(known, _)| *known == name).map(|(_, mode)| *mode)
    }

    /// The result where both colours are opaque.
    fn blend(self, backdrop: Rgb, source: Rgb) -> Rgb {
        let by_channel = |formula: fn(i32, i32) -> i32| std::array::from_fn(|it| formula(backdrop[it], source[it]));
        let by_color = |formula: fn(DVec3, DVec3) -> DVec3| {
            let [backdrop, source] = [backdrop, source].map(|color| DVec3::from(color.map(f64::from)) / 255.0);
            formula(backdrop, source).to_array().map(|channel| i32::from((channel * 255.0) as u8))
        };
        match self {
            BlendMode::Normal => source,
            BlendMode::Multiply => by_channel(multiply),
            BlendMode::Screen => by_channel(screen),
            BlendMode::Overlay => by_channel(|backdrop, source| hard_light(source, backdrop)),
            BlendMode::Darken => by_channel(i32::min),
            BlendMode::Lighten => by_channel(i32::max),
            BlendMode::ColorDodge => by_channel(|backdrop, source| divide(backdrop, 255 - source)),
            BlendMode::ColorBurn => by_channel(|backdrop, source| 255 - divide(255 - backdrop, source)),
            BlendMode::HardLight => by_channel(hard_light),
            BlendMode::SoftLight => by_channel(soft_light),
            BlendMode::Difference => by_channel(|backdrop, source| (backdrop - source).abs()),
            BlendMode::Exclusion => by_channel(|backdrop, source| backdrop + source - 2 * multiply(backdrop, source)),
            BlendMode::Hue => by_color(|backdrop, source| {
                with_luminosity(with_saturation(source, saturation(backdrop)), luminosity(backdrop))
            }),
            BlendMode::Saturation => by_color(|backdrop, source| {
                with_luminosity(with_saturation(backdrop, saturation(source)), luminosity(backdrop))
            }),
            BlendMode::Color => by_color(|backdrop, source| with_luminosity(source, luminosity(backdrop))),
            BlendMode::Luminosity => by_color(|backdrop, source| with_luminosity(backdrop, luminosity(source))),
            BlendMode::Add => by_channel(|backdrop, source| (backdrop + source).min(255)),
            BlendMode::Subtract => by_channel(|backdrop, source| (backdrop - source).max(0)),
            BlendMode::Divide => by_channel(divide),
        }
    }

    /// Paints `source` over `backdrop`. The more transparent the backdrop is, the less the mode counts.
    pub fn composite(self, backdrop: Color, source: Color, opacity: u8) -> Color {
        let (under, under_alpha) = split(backdrop);
        let (color, alpha) = split(source);
        let alpha = multiply(alpha, opacity.into());
        if alpha == 0 {
            return backdrop;
        }
        let plain = over(backdrop, color, alpha);
        if self == BlendMode::Normal || under_alpha == 0 {
            return plain;
        }
        let blended = over(backdrop, self.blend(under, color), alpha);
        interpolate(interpolate(plain, blended, under_alpha), blended, multiply(under_alpha, alpha))
    }
}

impl Painter<'_> {
    /// Draws a layer with a blend mode. `Normal` leaves the pen's own in force.
    pub fn with_blend_mode(&mut self, mode: BlendMode, draw: impl FnOnce(&mut Painter)) {
        // The spans have these in SIMD.
        match mode {
            BlendMode::Normal => return draw(self),
            BlendMode::Add => return self.with_blend(Some(Blend::Add), draw),
            BlendMode::Multiply => return self.with_blend(Some(Blend::Multiply), draw),
            _ => {}
        }
        let target = self.target.pixels();
        let mut layer = Bitmap::new(target.width, target.region().height(), 0);
        let pen = Pen { blend: Blend::Normal, ..*self.pen };
        draw(&mut Painter { target: layer.as_band().into(), pen: &pen, scratch: self.scratch });
        for (pixel, source) in target.pixels.iter_mut().zip(layer.pixels).filter(|(_, source)| *source != 0) {
            *pixel = mode.composite(Color::from_pixel(*pixel), Color::from_pixel(source), 255).to_pixel();
        }
    }
}
