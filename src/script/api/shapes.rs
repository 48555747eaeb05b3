//! Shapes and targets as runs of numbers, the form in which they cross to and from `prelude/shapes.lua`.
//! Each is six numbers, a kind and five more; a polygon's coordinates follow its six.

use std::{cell::RefCell, rc::Rc};

use glam::DVec2;

use crate::{
    collide::{Index, Key, OutlineCache, Shape, Target, narrow::Hit},
    math::vector::angle,
    script::{objects::Objects, vm::native::Outcome},
};

pub const RECT: f64 = 1.0;
pub const CIRCLE: f64 = 2.0;
const CAPSULE: f64 = 3.0;
const POLYGON: f64 = 4.0;
const COLLECTION: f64 = 5.0;

/// Any shape but a polygon.
#[inline(always)]
pub fn simple_shape([kind, a, b, c, d, e]: [f64; 6]) -> Shape {
    match kind {
        RECT => Shape::rect(a, b, c, d, e),
        CIRCLE => Shape::Circle { center: DVec2::new(a, b), radius: c },
        _ => Shape::Capsule { a: DVec2::new(a, b), b: DVec2::new(c, d), radius: e },
    }
}

pub fn encode(shape: &Shape, numbers: &mut Vec<f64>) {
    match *shape {
        Shape::Rect(bounds) => {
            numbers.extend([RECT, bounds.min.x, bounds.min.y, bounds.size().x, bounds.size().y, 0.0])
        }
        Shape::Turned { center, half, axis } => {
            numbers.extend([RECT, center.x - half.x, center.y - half.y, 2.0 * half.x, 2.0 * half.y, angle(axis)]);
        }
        Shape::Circle { center, radius } => numbers.extend([CIRCLE, center.x, center.y, radius, 0.0, 0.0]),
        Shape::Capsule { a, b, radius } => numbers.extend([CAPSULE, a.x, a.y, b.x, b.y, radius]),
        Shape::Polygon { ref outline, position, axis, .. } => {
            numbers.extend([POLYGON, position.x, position.y, angle(axis), outline.vertices.len() as f64, 0.0]);
            numbers.extend(outline.vertices.iter().flat_map(DVec2::to_array));
        }
    }
}

/// An item's place in its target from 1, and its id in a collection or -1.
#[inline]
pub fn key_numbers(key: Key) -> [f64; 2] {
    [f64::from(key.entry + 1), if key.item.order == 0 { -1.0 } else { key.item.id as i64 as f64 }]
}

/// As `prelude/hits.lua` reads them. Adding zero turns -0 into 0.
#[inline]
pub fn hit_numbers(key: Key, hit: &Hit) -> [f64; 8] {
    let [entry, id] = key_numbers(key);
    [entry, id, hit.point.x, hit.point.y, hit.normal.x + 0.0, hit.normal.y + 0.0, hit.distance, hit.depth]
}

/// An index, and the ids of the items to pass over.
type Collection = (Rc<RefCell<dyn Index>>, [Option<u64>; 2]);

pub struct Decoder<'a> {
    rest: &'a [f64],
    outlines: &'a mut OutlineCache,
    objects: &'a Objects,
}

#[cold]
fn cut_short() -> String {
    "internal error: a shape is cut short".into()
}

impl<'a> Decoder<'a> {
    pub fn new(numbers: &'a [f64], outlines: &'a mut OutlineCache, objects: &'a Objects) -> Decoder<'a> {
        Decoder { rest: numbers, outlines, objects }
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub fn numbers<const N: usize>(&mut self) -> Outcome<[f64; N]> {
        let (numbers, rest) = self.rest.split_first_chunk().ok_or_else(cut_short)?;
        self.rest = rest;
        Ok(*numbers)
    }

    #[inline(always)]
    pub fn shape(&mut self) -> Outcome<Shape> {
        match self.numbers()? {
            [POLYGON, x, y, angle, count, _] => {
                let coordinates = self.rest.split_off(..2 * (count as usize).max(1)).ok_or_else(cut_short)?;
                Ok(Shape::polygon(self.outlines.get(coordinates), DVec2::new(x, y), angle))
            }
            simple => Ok(simple_shape(simple)),
        }
    }

    /// The next entry, if it is a collection.
    #[inline]
    pub fn collection(&mut self) -> Outcome<Option<Collection>> {
        if self.rest.first() != Some(&COLLECTION) {
            return Ok(None);
        }
        let [_, id, first, second, _, _] = self.numbers()?;
        Ok(Some((self.objects.index(id as u32)?, [first, second].map(|id| (id >= 0.0).then_some(id as i64 as u64)))))
    }

    /// All that is left.
    #[inline]
    pub fn target(&mut self, target: &mut Target) -> Outcome {
        target.clear();
        while !self.is_done() {
            match self.collection()? {
                Some((index, skipped)) => target.push_index(index, skipped),
                None => target.push_shape(self.shape()?),
            }
        }
        Ok(())
    }
}
