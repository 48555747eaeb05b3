//! Images as art tools write them, and colours as people type them.

use png::{BitDepth, ColorType, Encoder};

use crate::core::{
    collide::tests::samples::Sampler,
    raster::{Color, Texture},
    util::decode::DecodeError,
};

fn png_of(kind: ColorType, depth: BitDepth, row: &[u8], transparency: Option<&'static [u8]>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(kind);
    encoder.set_depth(depth);
    if kind == ColorType::Indexed {
        encoder.set_palette(&[255_u8, 0, 0, 0, 0, 255][..]);
    }
    if let Some(values) = transparency {
        encoder.set_trns(values);
    }
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    bytes
}

fn pixels_of(file: &[u8]) -> Result<Vec<u32>, DecodeError> {
    Texture::decode(file, |_, _| Ok(())).map(|texture| texture.bitmap.into_inner().pixels)
}

#[test]
fn every_kind_and_depth_of_png_loads() {
    use {BitDepth::*, ColorType::*};
    let red = 0xffff_0000;
    let blue = 0xff00_00ff;
    let white = 0xffff_ffff;
    let black = 0xff00_0000;
    let check = |kind, depth, row: &[u8], transparency, expected: [u32; 2]| {
        assert_eq!(pixels_of(&png_of(kind, depth, row, transparency)), Ok(expected.into()), "{kind:?} {depth:?}");
    };
    check(Indexed, One, &[0b0100_0000], None, [red, blue]);
    check(Indexed, Two, &[0b0100_0000], None, [blue, red]);
    check(Indexed, Four, &[0x01], Some(&[0]), [0, blue]);
    check(Indexed, Eight, &[0, 1], Some(&[255, 128]), [red, 0x8000_0080]);
    check(Grayscale, One, &[0b1000_0000], None, [white, black]);
    check(Grayscale, Two, &[0b0111_0000], None, [0xff55_5555, white]);
    check(Grayscale, Four, &[0x3f], Some(&[0, 15]), [0xff33_3333, 0]);
    check(Grayscale, Sixteen, &[0x80, 0x80, 255, 255], None, [0xff80_8080, white]);
    check(GrayscaleAlpha, Eight, &[255, 128, 0, 255], None, [0x8080_8080, black]);
    check(Rgb, Eight, &[255, 0, 255, 255, 0, 0], Some(&[0, 255, 0, 0, 0, 255]), [0, red]);
    check(Rgba, Sixteen, &[255, 255, 0, 0, 0, 0, 255, 255, 0, 0, 0, 0, 255, 255, 0, 0], None, [red, 0]);
}

#[test]
fn an_image_cut_short_is_refused() {
    let file = png_of(ColorType::Rgb, BitDepth::Eight, &[1, 2, 3, 4, 5, 6], None);
    assert!((0..45).all(|length| pixels_of(&file[..length]).is_err()));
}

#[test]
fn any_text_is_a_colour_or_an_error_that_quotes_it() {
    let mut sampler = Sampler::new(1, false);
    let pieces = ["#", "f", "0", "a9", "red", "é", "\0", " ", "+", "rgb(", "-", "🎨"];
    let mut colours = 0;
    for _ in 0..20_000 {
        let text: String =
            (0..sampler.index(7)).map(|_| pieces[sampler.index(4) * sampler.index(4) + sampler.index(3)]).collect();
        let is_hex = text
            .strip_prefix('#')
            .is_some_and(|it| [3, 4, 6, 8].contains(&it.len()) && it.bytes().all(|digit| digit.is_ascii_hexdigit()));
        match Color::parse(&text) {
            Ok(_) => colours += usize::from(is_hex || text == "red"),
            Err(message) => assert!(!is_hex && message.to_string().contains(&format!("{text:?}")), "{message}"),
        }
        assert_eq!(Color::parse(&text).is_ok(), is_hex || text == "red", "{text:?}");
    }
    assert!(colours > 100);
}
