//! Scripts pass a polygon's vertices on every call. This cache keeps the polygon from being cut into parts each time.
//!
//! It has two generations. An outline that is used moves to the young one, and the old one is dropped now and then. So
//! polygons that are used once, such as a light's, do not pile up.

use std::{collections::HashMap, rc::Rc};

use glam::DVec2;
use xxhash_rust::xxh3::xxh3_64;

use super::Outline;

const FRAMES_PER_GENERATION: u32 = 60;
const MAX_VERTICES_PER_GENERATION: usize = 200_000;
/// An outline's fixed size, counted in vertices.
const OVERHEAD_VERTICES: usize = 8;

#[derive(Default)]
struct Generation {
    /// By the hash of their vertices.
    outlines: HashMap<u64, Rc<Outline>>,
    vertices: usize,
    frames: u32,
}

#[derive(Default)]
pub struct OutlineCache {
    young: Generation,
    old: Generation,
}

impl OutlineCache {
    /// `coordinates` holds x and y for at least one vertex.
    pub fn get(&mut self, coordinates: &[f64]) -> Rc<Outline> {
        let vertices = || coordinates.chunks_exact(2).map(DVec2::from_slice);
        let is_same = |known: &Rc<Outline>| known.vertices.iter().copied().eq(vertices());
        let hash = xxh3_64(bytemuck::cast_slice(coordinates));
        if let Some(known) = self.young.outlines.get(&hash).filter(|known| is_same(known)) {
            return known.clone();
        }
        let known = self.old.outlines.remove(&hash).filter(is_same);
        let outline = known.unwrap_or_else(|| Rc::new(Outline::new(vertices().collect())));
        if self.young.vertices > MAX_VERTICES_PER_GENERATION {
            self.begin_generation();
        }
        self.young.vertices += outline.vertices.len() + OVERHEAD_VERTICES;
        self.young.outlines.insert(hash, outline.clone());
        outline
    }

    pub fn begin_frame(&mut self) {
        self.young.frames += 1;
        if self.young.frames == FRAMES_PER_GENERATION {
            self.begin_generation();
        }
    }

    fn begin_generation(&mut self) {
        self.old = std::mem::take(&mut self.young);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_a_polygon_that_is_in_use_and_drops_one_that_is_not() {
        let triangle = |size: f64| [0.0, 0.0, size, 0.0, 0.0, size];
        let mut cache = OutlineCache::default();
        let in_use = cache.get(&triangle(1.0));
        let used_once = Rc::downgrade(&cache.get(&triangle(2.0)));
        for _ in 0..2 * FRAMES_PER_GENERATION {
            cache.begin_frame();
            assert!(Rc::ptr_eq(&cache.get(&triangle(1.0)), &in_use));
        }
        assert_eq!(used_once.strong_count(), 0);
    }
}
