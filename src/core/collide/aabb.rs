//! Axis-aligned boxes.

use glam::DVec2;

#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct Aabb {
    pub min: DVec2,
    pub max: DVec2,
}

impl Aabb {
    pub const EMPTY: Aabb = Aabb { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };
    pub const EVERYTHING: Aabb = Aabb { min: DVec2::NEG_INFINITY, max: DVec2::INFINITY };

    pub fn new(x: f64, y: f64, w: f64, h: f64) -> Aabb {
        Aabb { min: DVec2::new(x, y), max: DVec2::new(x + w, y + h) }
    }

    pub fn point(point: DVec2) -> Aabb {
        Aabb { min: point, max: point }
    }

    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Aabb {
        points.into_iter().fold(Aabb::EMPTY, |bounds, point| bounds.union(&Aabb::point(point)))
    }

    pub fn size(&self) -> DVec2 {
        self.max - self.min
    }

    pub fn center(&self) -> DVec2 {
        (self.min + self.max) * 0.5
    }

    /// Clockwise on screen, from the top left.
    pub fn corners(&self) -> [DVec2; 4] {
        [self.min, DVec2::new(self.max.x, self.min.y), self.max, DVec2::new(self.min.x, self.max.y)]
    }

    pub fn grown(&self, margin: f64) -> Aabb {
        Aabb { min: self.min - margin, max: self.max + margin }
    }

    pub fn moved(&self, offset: DVec2) -> Aabb {
        Aabb { min: self.min + offset, max: self.max + offset }
    }

    /// All that the box covers on its way along `delta`.
    pub fn swept(&self, delta: DVec2) -> Aabb {
        self.union(&self.moved(delta))
    }

    pub fn union(&self, other: &Aabb) -> Aabb {
        Aabb { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Inside out where the boxes are apart.
    pub fn shared(&self, other: &Aabb) -> Aabb {
        Aabb { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Edges count.
    pub fn meets(&self, other: &Aabb) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    pub fn contains(&self, other: &Aabb) -> bool {
        self.min.cmple(other.min).all() && self.max.cmpge(other.max).all()
    }

    /// How far apart the boxes are on each axis; negative by the shortest move along it that parts them.
    pub fn gaps(&self, other: &Aabb) -> DVec2 {
        (self.min - other.max).max(other.min - self.max)
    }

    /// The multiples of `direction`, within `0..=reach`, over which this box meets `other`.
    pub fn passage(&self, direction: DVec2, reach: f64, other: &Aabb) -> Option<(f64, f64)> {
        let low = other.min - self.max;
        let high = other.max - self.min;
        let mut enter = 0.0_f64;
        let mut exit = reach;
        for axis in 0..2 {
            if direction[axis] != 0.0 {
                let a = low[axis] / direction[axis];
                let b = high[axis] / direction[axis];
                enter = enter.max(a.min(b));
                exit = exit.min(a.max(b));
            } else if low[axis] > 0.0 || high[axis] < 0.0 {
                return None;
            }
        }
        (enter <= exit).then_some((enter, exit))
    }
}
