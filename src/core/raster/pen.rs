//! The settings that drawing is done with.

use glam::{DAffine2, DMat2, DVec2};

use super::{Blend, Level, Region, stencil::StencilUse};
use crate::core::util::threads::Threads;

/// Coordinates are pulled in to this, so that their products stay finite.
pub const FAR: f64 = 1e100;

#[derive(Clone, Copy)]
pub struct Pen {
    pub transform: DAffine2,
    /// Always within the target.
    pub clip: Region,
    pub blend: Blend,
    pub smooth: bool,
    pub level: Level,
    pub threads: Threads,
    pub stencil: StencilUse,
}

/// A point that is too far, brought nearer along the same line from the origin.
#[inline]
pub fn within_reach(point: DVec2) -> DVec2 {
    let largest = point.abs().max_element();
    if largest <= FAR { point } else { (point.clamp(DVec2::MIN, DVec2::MAX) / largest.min(f64::MAX)) * FAR }
}

impl Pen {
    pub fn new(clip: Region, level: Level) -> Pen {
        Pen {
            transform: DAffine2::IDENTITY,
            clip,
            blend: Blend::Normal,
            smooth: false,
            level,
            threads: Threads::ONE,
            stencil: StencilUse::None,
        }
    }

    #[inline]
    pub fn to_pixels(self, point: DVec2) -> DVec2 {
        within_reach(self.transform.transform_point2(point))
    }

    /// Whether rects stay upright.
    #[inline]
    pub fn is_upright(&self) -> bool {
        self.transform.matrix2.x_axis.y == 0.0 && self.transform.matrix2.y_axis.x == 0.0
    }

    #[inline]
    pub fn is_unscaled(&self) -> bool {
        self.transform.matrix2 == DMat2::IDENTITY
    }

    /// The scale along each axis, for an upright transform.
    #[inline]
    pub fn scale(&self) -> DVec2 {
        DVec2::new(self.transform.matrix2.x_axis.x, self.transform.matrix2.y_axis.y)
    }

    /// About how many pixels one unit covers, at most.
    pub fn zoom(&self) -> f64 {
        self.transform.matrix2.x_axis.length().max(self.transform.matrix2.y_axis.length())
    }
}
