//! Shapes and targets as runs of numbers, the form in which they cross to and from `support/shapes.lua`.

use std::{cell::RefCell, rc::Rc};

use glam::DVec2;

use super::records;
use crate::{
    core::{
        collide::{Aabb, Index, Key, OutlineCache, Shape, Target, narrow::Hit},
        math::vector::angle,
    },
    script::{
        host::{Natives, objects::Objects, scratch::Results},
        vm::{
            arguments::Optional,
            error::{NativeError, NativeResult},
        },
    },
};

pub const RECT: f64 = 1.0;
pub const CIRCLE: f64 = 2.0;
const CAPSULE: f64 = 3.0;
const POLYGON: f64 = 4.0;
const COLLECTION: f64 = 5.0;

pub fn register(natives: &mut Natives) {
    let kinds =
        [("rect", RECT), ("circle", CIRCLE), ("capsule", CAPSULE), ("polygon", POLYGON), ("collection", COLLECTION)];
    natives.constants("ShapeKind", kinds);
}

/// Any shape but a polygon.
#[inline(always)]
pub fn simple_shape(records::Shape { kind, a, b, c, d, e }: records::Shape) -> Shape {
    match kind {
        RECT => Shape::rect(a, b, c, d, e),
        CIRCLE => Shape::Circle { center: DVec2::new(a, b), radius: c },
        _ => Shape::Capsule { a: DVec2::new(a, b), b: DVec2::new(c, d), radius: e },
    }
}

pub fn encode(shape: &Shape, results: &mut Results) {
    let (kind, [a, b, c, d, e]) = match *shape {
        Shape::Rect(bounds) => (RECT, [bounds.min.x, bounds.min.y, bounds.size().x, bounds.size().y, 0.0]),
        Shape::Turned { center, half, axis } => {
            (RECT, [center.x - half.x, center.y - half.y, 2.0 * half.x, 2.0 * half.y, angle(axis)])
        }
        Shape::Circle { center, radius } => (CIRCLE, [center.x, center.y, radius, 0.0, 0.0]),
        Shape::Capsule { a, b, radius } => (CAPSULE, [a.x, a.y, b.x, b.y, radius]),
        Shape::Polygon { ref outline, position, axis, .. } => {
            (POLYGON, [position.x, position.y, angle(axis), outline.vertices.len() as f64, 0.0])
        }
    };
    results.push(records::Shape { kind, a, b, c, d, e });
    if let Shape::Polygon { outline, .. } = shape {
        for &DVec2 { x, y } in &outline.vertices {
            results.push(records::Point { x, y });
        }
    }
}

/// An item's `entry` and `id`, as records have them.
#[inline]
pub fn key_numbers(key: Key) -> [f64; 2] {
    [f64::from(key.entry + 1), if key.item.order == 0 { -1.0 } else { key.item.id as i64 as f64 }]
}

#[inline]
pub fn hit_record(key: Key, &Hit { point, normal, distance, depth }: &Hit, t: f64) -> records::Hit {
    let [entry, id] = key_numbers(key);
    // Adding zero turns -0 into 0.
    let normal = normal + 0.0;
    records::Hit { entry, id, x: point.x, y: point.y, normal_x: normal.x, normal_y: normal.y, distance, depth, t }
}

pub fn shift_record(key: Key, offset: DVec2, is_crushed: bool) -> records::Shift {
    let [entry, id] = key_numbers(key);
    records::Shift { entry, id, x: offset.x, y: offset.y, is_crushed: is_crushed.into() }
}

/// An index, and the ids of the items to pass over.
type Collection = (Rc<RefCell<dyn Index>>, [Option<u64>; 2]);

pub struct Decoder<'a> {
    rest: &'a [f64],
    outlines: &'a mut OutlineCache,
    objects: &'a Objects,
}

#[cold]
fn cut_short() -> NativeError {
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
    pub fn take<R: bytemuck::Pod>(&mut self) -> NativeResult<R> {
        let numbers = self.rest.split_off(..size_of::<R>() / size_of::<f64>()).ok_or_else(cut_short)?;
        Ok(bytemuck::cast_slice(numbers)[0])
    }

    #[inline(always)]
    pub fn shape(&mut self) -> NativeResult<Shape> {
        match self.take()? {
            records::Shape { kind: POLYGON, a: x, b: y, c: angle, d: count, .. } => {
                let coordinates = self.rest.split_off(..2 * (count as usize).max(1)).ok_or_else(cut_short)?;
                Ok(Shape::polygon(self.outlines.get(coordinates), DVec2::new(x, y), angle))
            }
            simple => Ok(simple_shape(simple)),
        }
    }

    /// The next entry, if it is a collection.
    #[inline]
    pub fn collection(&mut self) -> NativeResult<Option<Collection>> {
        if self.rest.first() != Some(&COLLECTION) {
            return Ok(None);
        }
        let records::Collection { id, skip, skip_too, .. } = self.take()?;
        Ok(Some((self.objects.index(id as u32)?, [skip, skip_too].map(|id| Optional(id).get().map(|id| id as u64)))))
    }

    /// Takes shapes for as long as `plain` knows them.
    #[inline(always)]
    fn take_plain(&mut self, target: &mut Target, plain: impl Fn([f64; 6]) -> Option<Shape>) {
        let records = self.rest.as_chunks().0;
        let count = records.iter().take_while(|&&record| plain(record).is_some()).count();
        target.push_shapes(records[..count].iter().map(|&record| plain(record).unwrap_or_default()));
        self.rest = &self.rest[6 * count..];
    }

    /// All that is left.
    #[inline]
    pub fn target(&mut self, target: &mut Target) -> NativeResult {
        target.clear();
        while !self.is_done() {
            // The commonest shapes are made where they will stay, which is several times as fast as moving them there.
            self.take_plain(target, |[kind, x, y, w, h, angle]| {
                (kind == RECT && angle == 0.0).then(|| Shape::Rect(Aabb::new(x, y, w, h)))
            });
            self.take_plain(target, |[kind, x, y, radius, ..]| {
                (kind == CIRCLE).then(|| Shape::Circle { center: DVec2::new(x, y), radius })
            });
            if self.is_done() {
                break;
            }
            match self.collection()? {
                Some((index, skipped)) => target.push_index(index, skipped),
                None => target.push_shape(self.shape()?),
            }
        }
        Ok(())
    }
}
