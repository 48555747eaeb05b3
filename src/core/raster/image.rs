//! Pictures in memory, and views of a part of one.

use std::{
    cell::{Cell, RefCell},
    iter::repeat_n,
    rc::Rc,
};

use glam::DVec2;
use xxhash_rust::xxh3::Xxh3;

use super::{
    Bitmap, Color, Level, Region,
    color::{scale_byte, scale_pixel},
};
use crate::core::util::snapshot_cache::SnapshotCache;

pub struct Texture {
    pub bitmap: RefCell<Bitmap>,
    pub is_canvas: bool,
    pub snapshot_cache: SnapshotCache<Bitmap>,
}

#[derive(Clone)]
pub struct Image {
    pub texture: Rc<Texture>,
    pub region: Region,
    /// Worked out on the first draw, so that an opaque tile is copied instead of blended.
    opaque: Cell<Option<bool>>,
}

impl Texture {
    pub fn new(bitmap: Bitmap, is_canvas: bool) -> Texture {
        Texture { bitmap: bitmap.into(), is_canvas, snapshot_cache: SnapshotCache::default() }
    }

    pub fn canvas(width: usize, height: usize) -> Texture {
        Texture::new(Bitmap::new(width, height, 0), true)
    }

    pub fn from_colors(width: usize, height: usize, colors: impl Iterator<Item = Color>) -> Texture {
        let pixels = colors.map(Color::to_pixel).chain(std::iter::repeat(0)).take(width * height).collect();
        Texture::new(Bitmap { width, height, pixels }, false)
    }
}

impl From<Texture> for Image {
    fn from(texture: Texture) -> Image {
        let region = texture.bitmap.borrow().whole();
        Image { texture: Rc::new(texture), region, opaque: Cell::new(None) }
    }
}

impl Image {
    #[inline]
    pub fn size(&self) -> DVec2 {
        DVec2::new(f64::from(self.region.width() as i32), f64::from(self.region.height() as i32))
    }

    /// A part that shares its pixels with this image; `None` if it reaches outside.
    pub fn sub(&self, x: usize, y: usize, width: usize, height: usize) -> Option<Image> {
        let fits = x.checked_add(width)? <= self.region.width() && y.checked_add(height)? <= self.region.height();
        fits.then(|| {
            let left = self.region.left + x;
            let top = self.region.top + y;
            let region = Region { left, top, right: left + width, bottom: top + height };
            Image { texture: self.texture.clone(), region, opaque: Cell::new(None) }
        })
    }

    pub fn get(&self, x: f64, y: f64) -> Option<Color> {
        self.texture.bitmap.borrow().get(self.region, x, y)
    }

    #[inline]
    pub fn is_opaque(&self) -> bool {
        self.opaque.get().unwrap_or_else(|| self.check_opaque())
    }

    #[cold]
    fn check_opaque(&self) -> bool {
        let all_solid = || self.texture.bitmap.borrow().rows(self.region).flatten().all(|pixel| pixel >> 24 == 255);
        let is_opaque = !self.texture.is_canvas && all_solid();
        self.opaque.set(Some(is_opaque));
        is_opaque
    }

    /// A copy in which each pixel is a square, so many on a side.
    pub fn enlarged(&self, times: usize) -> Image {
        let bitmap = self.texture.bitmap.borrow();
        let rows = bitmap.rows(self.region).flat_map(|row| repeat_n(row, times));
        let pixels = rows.flatten().flat_map(|&pixel| repeat_n(pixel, times)).collect();
        let width = self.region.width() * times;
        let height = self.region.height() * times;
        Texture::new(Bitmap { width, height, pixels }, false).into()
    }

    /// A copy with pixels of its own.
    pub fn detached(&self) -> Image {
        let pixels = self.texture.bitmap.borrow().rows(self.region).flatten().copied().collect();
        let bitmap = Bitmap { width: self.region.width(), height: self.region.height(), pixels };
        Texture::new(bitmap, true).into()
    }

    /// A copy with each pixel changed.
    #[inline(always)]
    pub fn mapped(&self, change: impl Fn(u32) -> u32) -> Image {
        let mut pixels = Vec::with_capacity(self.region.width() * self.region.height());
        for row in self.texture.bitmap.borrow().rows(self.region) {
            pixels.extend(row.iter().map(|&pixel| change(pixel)));
        }
        let bitmap = Bitmap { width: self.region.width(), height: self.region.height(), pixels };
        Texture::new(bitmap, false).into()
    }

    /// A copy whose colours are multiplied by the tint's, and then moved toward the fill by its alpha.
    pub fn filled(&self, tint: Color, fill: Color, level: Level) -> Image {
        let kept = scale_pixel(tint.0, !fill.0 >> 24);
        let added = fill.to_pixel();
        level.widen(
            #[inline(always)]
            || {
                self.mapped(|pixel| {
                    let channel = |shift: u32| {
                        let own = scale_byte(pixel >> shift & 255, kept >> shift & 255);
                        (own + scale_byte(added >> shift & 255, pixel >> 24)).min(pixel >> 24) << shift
                    };
                    pixel & 0xff00_0000 | channel(16) | channel(8) | channel(0)
                })
            },
        )
    }

    pub fn checksum(&self) -> u64 {
        let mut hasher = Xxh3::with_seed(self.region.width() as u64);
        for row in self.texture.bitmap.borrow().rows(self.region) {
            hasher.update(bytemuck::cast_slice(row));
        }
        hasher.digest()
    }
}
