//! The software rasterizer. Everything ends in a few span routines over premultiplied pixels.
//! Depends on `math` and on `collide`'s shapes.

pub mod animation;
mod aseprite;
mod bands;
mod bitmap;
mod blend_mode;
pub mod bmfont;
mod byte_reader;
mod color;
mod coverage;
mod decoding;
mod draw_list;
mod drawn_font;
mod effects;
mod ellipse;
mod filter;
mod fit;
mod font;
mod glyph;
mod graphics;
mod image;
mod painter;
pub mod particles;
mod path;
mod pen;
mod pixel_font;
pub mod shader;
mod shading;
mod shapes;
mod shaping;
mod simd;
mod sprite;
pub mod sprite_sheet;
mod stencil;
pub mod text;
pub mod triangles;
mod typeface;

#[cfg(test)]
mod tests;

pub use aseprite::is_aseprite;
pub use bitmap::{Bitmap, Region};
pub use blend_mode::BlendMode;
pub use color::{Color, ColorError};
pub use drawn_font::DrawnFont;
pub use effects::Effect;
pub use fit::Fit;
pub use font::Font;
pub use graphics::{Camera, Graphics};
pub use image::{Image, Texture};
pub use painter::Painter;
pub use simd::{Blend, Level};
pub use sprite::Placement;
