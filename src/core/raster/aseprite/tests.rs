use std::io::Write;

use super::*;
use crate::core::math::rng::Generator;

const RED: u32 = 0xffff_0000;
const BLUE: u32 = 0xff00_00ff;

fn words(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn block(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&(body.len() as u32 + 6).to_le_bytes()[..], &words(&[kind]), &body].concat()
}

fn compressed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn layer(flags: u16, kind: u16, depth: u16, mode: u16, opacity: u16) -> Vec<u8> {
    block(0x2004, &[&words(&[flags, kind, depth, 0, 0, mode, opacity, 0, 0, 0, 0])])
}

fn cel(layer: u16, kind: u16, body: &[&[u8]]) -> Vec<u8> {
    block(0x2005, &[&words(&[layer, 0, 0]), &[255], &words(&[kind]), &[0; 7], &body.concat()])
}

fn row(layer: u16, entries: [u8; 2]) -> Vec<u8> {
    cel(layer, 2, &[&words(&[2, 1]), &compressed(&entries)])
}

fn palette_entry(index: u16, color: u32) -> Vec<u8> {
    block(0x2019, &[&words(&[300, 0, index, 0, index, 0, 0, 0, 0, 0, 0]), &color.rotate_left(8).to_be_bytes()])
}

/// An indexed sprite of 2 by 1, whose entry 0 is blue and transparent, and whose entry 1 is red.
fn sprite(pixel_width: u8, frames: &[&[Vec<u8>]]) -> Vec<u8> {
    let mut bytes = words(&[0, 0, 0xa5e0, frames.len() as u16, 2, 1, 8, 3]);
    bytes.resize(128, 0);
    bytes[34..36].copy_from_slice(&[pixel_width, 1]);
    for (index, chunks) in frames.iter().enumerate() {
        let palette = if index == 0 { vec![palette_entry(0, BLUE), palette_entry(1, RED)] } else { Vec::new() };
        let header = words(&[(palette.len() + chunks.len()) as u16, 100, 0, 0, 0]);
        bytes.extend(block(0xf1fa, &[&header, &palette.concat(), &chunks.concat()]));
    }
    bytes
}

fn load(bytes: &[u8]) -> Result<Animation, DecodeError> {
    let is_small = |width: usize, height: usize, count: usize| (width * height).saturating_mul(count) < 10_000;
    decode(bytes, 100, &|width, height, count| is_small(width, height, count).then_some(()).ok_or("too large".into()))
}

fn pixels(bytes: &[u8]) -> Vec<u32> {
    load(bytes).unwrap().into_texture().bitmap.into_inner().pixels
}

/// A tilemap with one flipped tile, in a half-clear group.
fn tiles_in_a_group() -> Vec<Vec<u8>> {
    let tileset = block(0x2023, &[&words(&[0, 0, 6, 0, 2, 0, 2, 1]), &[0; 22], &compressed(&[0, 0, 1, 0])]);
    let format = words(&[1, 1, 32, 0xffff, 0x1fff, 0, 0x8000, 0, 0x4000, 0, 0x2000, 0, 0, 0, 0, 0]);
    let tiles = cel(1, 3, &[&format, &compressed(&words(&[1, 0x8000]))]);
    vec![tileset, layer(1, 1, 0, 0, 128), layer(1, 2, 1, 0, 255), tiles]
}

#[test]
fn a_background_has_no_holes_and_a_reference_is_left_out() {
    let chunks = [layer(9, 0, 0, 0, 255), layer(65, 0, 0, 0, 255), row(0, [0, 1]), row(1, [1, 1])];
    assert_eq!(pixels(&sprite(1, &[&chunks])), [BLUE, RED]);
}

#[test]
fn each_frame_has_its_palette_and_a_wide_pixel_is_repeated() {
    let first = [layer(1, 0, 0, 0, 255), row(0, [0, 1])];
    let second = [palette_entry(1, BLUE), cel(0, 1, &[&[0, 0]])];
    assert_eq!(pixels(&sprite(2, &[&first, &second])), [0, 0, RED, RED, 0, 0, BLUE, BLUE]);
}

#[test]
fn tiles_are_flipped_and_a_group_has_its_opacity() {
    assert_eq!(pixels(&sprite(1, &[&tiles_in_a_group()])), [0, 0x8080_0000]);
}

#[test]
fn a_layer_has_its_blend_mode() {
    let chunks = [layer(9, 0, 0, 0, 255), layer(1, 0, 0, 10, 255), row(0, [0, 1]), row(1, [1, 1])];
    assert_eq!(pixels(&sprite(1, &[&chunks])), [0xffff_00ff, 0xff00_0000]);
}

#[test]
fn a_damaged_file_loads_or_is_refused() {
    let tag = block(0x2018, &[&words(&[1, 0, 0, 0, 0, 0, 1]), &[2, 3], &[0; 13]]);
    let first = [tiles_in_a_group(), vec![layer(1, 0, 0, 12, 200), row(2, [1, 0]), tag]].concat();
    let whole = sprite(1, &[&first, &[cel(2, 1, &[&[0, 0]])]]);
    assert_eq!(load(&whole).unwrap().tags[0].frames, [0, 1, 0, 1]);
    let mut random = Generator::sfc32(1);
    let mut loaded = 0;
    for _ in 0..20_000 {
        let mut bytes = whole.clone();
        for _ in 0..3 {
            let at = random.int(0.0, bytes.len() as f64 - 1.0) as usize;
            bytes[at] = [0, 1, 2, 3, 127, 255][random.int(0.0, 5.0) as usize];
        }
        loaded += usize::from(load(&bytes).is_ok());
    }
    assert!((1000..19_000).contains(&loaded), "{loaded}");
}
