//! Drawing that is recorded, to be painted later in horizontal bands on several threads.
//!
//! How it works:
//! 1. Only the screen has a list, and only on a machine with several cores.
//! 2. Rects, upright ellipses and images are recorded, since each of their rows comes out the same whatever is painted
//!    with it.
//! 3. Anything else that touches the screen's pixels first has the list painted, which `bands.rs` does.
//! 4. Recording starts only after some drawing has been done at once, so a list that would stay short costs nothing.

use std::rc::Rc;

use glam::DVec2;

use super::{Blend, Level, Region, Texture, simd::prefetch_for_writing};
use crate::core::util::threads::Threads;

/// Costs are in the unit that `Threads` has.
const COST_OF_A_COMMAND: usize = 100;
const WARM_UP_COST: usize = 50_000;
/// This bounds the list's memory, and how long the time limit has to wait for it.
const MAX_COST: usize = 16_000_000;

/// A `Region`, in less memory.
#[derive(Clone, Copy)]
pub struct SmallRegion([u16; 4]);

/// An ellipse, in pixels.
#[derive(Clone, Copy)]
pub struct Ellipse {
    pub center: DVec2,
    pub radii: DVec2,
    /// The radii of its hole, or zero.
    pub hole: DVec2,
}

/// An image over a parallelogram, in pixels.
pub struct Quad {
    pub source: Region,
    /// Clockwise from the image's top left.
    pub corners: [DVec2; 4],
    /// The corners of its anti-aliased edges, if it has those.
    pub soft_corners: Option<Box<[DVec2; 4]>>,
    pub tint: u32,
    pub blend: Blend,
    pub is_smooth: bool,
}

#[derive(Clone, Copy)]
pub struct Command {
    /// For an ellipse or a quad, this has its rows and the columns of the clip.
    pub region: SmallRegion,
    pub kind: CommandKind,
}

/// `texture` and `index` are indices in the list's own vectors.
#[derive(Clone, Copy)]
pub enum CommandKind {
    Fill { pixel: u32, blend: Blend },
    Copy { texture: u32, first_texel: u32, tint: u32, blend: Blend },
    Ellipse { index: u32, pixel: u32, blend: Blend },
    Quad { index: u32, texture: u32 },
}

/// Another core has last read a list's memory, and taking it back is slow unless that is asked for early.
#[inline(always)]
fn push_ahead<T>(list: &mut Vec<T>, item: T) {
    const BYTES_AHEAD: usize = 512;
    prefetch_for_writing(list.as_ptr_range().end.cast::<u8>().wrapping_add(BYTES_AHEAD));
    list.push(item);
}

pub struct DrawList {
    pub level: Level,
    pub threads: Threads,
    pub commands: Vec<Command>,
    pub textures: Vec<Rc<Texture>>,
    pub ellipses: Vec<Ellipse>,
    pub quads: Vec<Quad>,
    /// Of what is recorded.
    pub cost: usize,
    /// Of what was painted at once before the recording began.
    warm_up_cost: usize,
}

impl From<Region> for SmallRegion {
    #[inline]
    fn from(region: Region) -> SmallRegion {
        SmallRegion([region.left as u16, region.top as u16, region.right as u16, region.bottom as u16])
    }
}

impl SmallRegion {
    #[inline]
    pub fn top(self) -> usize {
        self.0[1].into()
    }

    /// Whether it has any of the rows of another region.
    #[inline]
    pub fn reaches_rows_of(self, band: Region) -> bool {
        let [_, top, _, bottom] = self.0.map(usize::from);
        (top < band.bottom) & (bottom > band.top)
    }

    /// Its part in the rows of another region.
    #[inline]
    pub fn in_rows_of(self, band: Region) -> Region {
        let [left, top, right, bottom] = self.0.map(usize::from);
        Region { left, top: top.max(band.top), right, bottom: bottom.min(band.bottom) }
    }
}

impl DrawList {
    /// There is none if it could not help.
    pub fn for_screen(width: usize, height: usize, level: Level, threads: Threads) -> Option<DrawList> {
        if threads.count == 1 || width.max(height) > u16::MAX.into() {
            return None;
        }
        Some(DrawList {
            level,
            threads,
            commands: Vec::new(),
            textures: Vec::new(),
            ellipses: Vec::new(),
            quads: Vec::new(),
            cost: 0,
            warm_up_cost: 0,
        })
    }

    pub fn clear(&mut self) {
        self.commands.clear();
        self.textures.clear();
        self.ellipses.clear();
        self.quads.clear();
        // After a long list, the next is likely to be long too.
        if self.threads.for_cost(self.cost).count == 1 {
            self.warm_up_cost = 0;
        }
        self.cost = 0;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.cost == 0
    }

    /// Returns whether a command of that cost is to be recorded. If not, it has to be painted at once, after the list.
    #[inline(always)]
    pub fn accepts(&mut self, cost: usize) -> bool {
        if self.warm_up_cost < WARM_UP_COST {
            self.warm_up_cost += cost + COST_OF_A_COMMAND;
            return false;
        }
        let has_room = self.cost < MAX_COST;
        self.cost += cost + COST_OF_A_COMMAND;
        has_room
    }

    #[inline(always)]
    pub fn add(&mut self, region: Region, kind: CommandKind) {
        push_ahead(&mut self.commands, Command { region: region.into(), kind });
    }

    #[inline(always)]
    pub fn add_ellipse(&mut self, region: Region, ellipse: Ellipse, pixel: u32, blend: Blend) {
        self.add(region, CommandKind::Ellipse { index: self.ellipses.len() as u32, pixel, blend });
        push_ahead(&mut self.ellipses, ellipse);
    }

    #[inline(always)]
    pub fn add_quad(&mut self, region: Region, quad: Quad, texture: &Rc<Texture>) {
        let texture = self.hold(texture);
        self.add(region, CommandKind::Quad { index: self.quads.len() as u32, texture });
        push_ahead(&mut self.quads, quad);
    }

    /// Keeps the texture until the list is painted, and returns its index.
    #[inline]
    pub fn hold(&mut self, texture: &Rc<Texture>) -> u32 {
        if !self.textures.last().is_some_and(|last| Rc::ptr_eq(last, texture)) {
            self.textures.push(texture.clone());
        }
        self.textures.len() as u32 - 1
    }
}
