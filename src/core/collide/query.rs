//! Queries of one shape or ray against a whole target. The target's broad phase offers candidates, and the narrow phase
//! tests each.

use glam::DVec2;

use super::{
    Aabb, Key, Shape, TOLERANCE, Target,
    narrow::{self, Hit},
};

/// Collects hits, best first, with ties in the target's order.
#[derive(Default)]
pub struct Found {
    /// The rank, lowest best, with the item and its hit.
    pub hits: Vec<(f64, Key, Hit)>,
    keep_all: bool,
}

/// How much of each end is left out of a line between two points.
const END_MARGIN: f64 = 100.0 * TOLERANCE;

/// Its origin, direction and range.
fn ray_between(from: DVec2, to: DVec2) -> Option<(DVec2, DVec2, f64)> {
    let (direction, length) = (to - from).normalize_and_length();
    (length > 2.0 * END_MARGIN).then(|| (from + direction * END_MARGIN, direction, length - 2.0 * END_MARGIN))
}

impl Found {
    /// Starts a query that keeps every hit, or only the best.
    pub fn begin(&mut self, keep_all: bool) -> &mut Found {
        self.hits.clear();
        self.keep_all = keep_all;
        self
    }

    /// Returns the worst rank that is still of interest.
    fn offer(&mut self, rank: f64, key: Key, hit: Hit) -> f64 {
        // Rounded, so that rounding errors do not decide between hits at the same place.
        let rank = (rank / TOLERANCE * 1000.0).round() * TOLERANCE / 1000.0;
        match self.hits.first_mut() {
            Some(best) if !self.keep_all => {
                if (rank, key) < (best.0, best.1) {
                    *best = (rank, key, hit);
                }
            }
            _ => self.hits.push((rank, key, hit)),
        }
        self.horizon()
    }

    fn horizon(&self) -> f64 {
        self.hits.first().filter(|_| !self.keep_all).map_or(f64::INFINITY, |best| best.0 + TOLERANCE)
    }

    fn finish(&mut self) {
        self.hits.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }

    /// The items for which `test` holds.
    pub fn matching(&mut self, shape: &Shape, target: &Target, test: impl Fn(&Shape, &Shape) -> bool) {
        target.within(&shape.bounds(), |key, other| {
            if test(shape, other) {
                self.offer(0.0, key, Hit::default());
            }
        });
        self.finish();
    }

    /// The overlaps, deepest first.
    pub fn contacts(&mut self, shape: &Shape, target: &Target) {
        target.within(&shape.bounds(), |key, other| {
            if let Some(hit) = narrow::contact(shape, other) {
                self.offer(-hit.depth, key, hit);
            }
        });
        self.finish();
    }

    /// The items that are farther than `beyond` and within some range, nearest first. The range widens until it holds
    /// at least `wanted` items. Returns that range, or `None` if it held the whole target.
    pub fn nearest(&mut self, shape: &Shape, target: &Target, beyond: f64, wanted: usize) -> Option<f64> {
        const GROWTH: f64 = 4.0;
        let bounds = shape.bounds();
        let whole = target.bounds();
        let mut range = (bounds.gaps(&whole).max_element().max(0.0) + 32.0).max(GROWTH * beyond);
        loop {
            let area = bounds.grown(range);
            let is_last = !range.is_finite() || area.contains(&whole);
            self.hits.clear();
            target.within(if is_last { &Aabb::EVERYTHING } else { &area }, |key, other| {
                if bounds.gaps(&other.bounds()).max_element() <= self.horizon() {
                    let distance = narrow::distance(shape, other);
                    if distance > beyond && (is_last || distance <= range) && distance <= self.horizon() {
                        self.offer(distance, key, narrow::closest(shape, other));
                    }
                }
            });
            if is_last || self.hits.len() >= wanted {
                self.finish();
                return (!is_last).then_some(range);
            }
            range *= GROWTH;
        }
    }

    /// The hits of a ray along the unit `direction`, nearest first.
    pub fn ray(&mut self, origin: DVec2, direction: DVec2, range: f64, target: &Target) {
        target.along(&Aabb::point(origin), direction, range, |key, other| {
            narrow::raycast(origin, direction, range, other).map_or(range, |hit| self.offer(hit.distance, key, hit))
        });
        self.finish();
    }

    /// The items strictly between two points: one that stands on a floor is not hidden by it.
    pub fn between(&mut self, from: DVec2, to: DVec2, target: &Target) {
        if let Some((origin, direction, range)) = ray_between(from, to) {
            self.ray(origin, direction, range, target);
        }
    }

    /// As `between`, for only the best hit. Each shape comes with its least distance from `from`, in that order, and
    /// with its entry.
    pub fn first_between<'a>(&mut self, from: DVec2, to: DVec2, shapes: impl Iterator<Item = (f64, u32, &'a Shape)>) {
        self.begin(false);
        let Some((origin, direction, range)) = ray_between(from, to) else { return };
        let mut reach = range;
        for (distance, entry, shape) in shapes {
            if distance > reach + 2.0 * END_MARGIN {
                return;
            }
            if let Some(hit) = narrow::raycast(origin, direction, range, shape) {
                reach = reach.min(self.offer(hit.distance, Key { entry, ..Key::default() }, hit));
            }
        }
    }

    /// The hits along a move, nearest first.
    pub fn sweep(&mut self, shape: &Shape, delta: DVec2, target: &Target) {
        let (direction, length) = delta.normalize_and_length();
        target.along(&shape.bounds(), direction, length, |key, other| {
            narrow::sweep(shape, delta, other).map_or(length, |hit| self.offer(hit.distance, key, hit))
        });
        self.finish();
    }
}
