//! Queries. A query's stream holds the shapes that ask, and then the target.

use glam::DVec2;

use super::{
    records::{Area, Bounds, Crossing, Point, Search},
    shapes::{CIRCLE, Decoder, RECT, hit_record, simple_shape},
};
use crate::{
    core::{
        collide::{
            Aabb, Shape, Target, narrow,
            query::Found,
            view::{self, Cone},
        },
        math::vector,
    },
    script::{
        host::{Host, Natives},
        vm::{
            arguments::{Numbers, Pointer},
            error::NativeResult,
        },
    },
};

/// Returns the first shapes of a stream, and leaves the rest in the host's target.
#[inline]
pub fn decode<const N: usize>(host: &mut Host, stream: &Numbers) -> NativeResult<[Shape; N]> {
    let mut decoder = Decoder::new(stream.get(), &mut host.scratch.outlines, &host.state.objects);
    let mut shapes = std::array::from_fn(|_| Shape::default());
    for shape in &mut shapes {
        *shape = decoder.shape()?;
    }
    decoder.target(&mut host.scratch.target)?;
    if host.debug_draw.is_on {
        mark(host, &shapes);
    }
    Ok(shapes)
}

#[cold]
fn mark(host: &mut Host, shapes: &[Shape]) {
    for shape in shapes.iter() {
        host.debug_draw.shape(shape);
    }
    let screen = Aabb::new(0.0, 0.0, host.state.config.width as f64, host.state.config.height as f64);
    let to_world = host.state.graphics.camera.inverse();
    let visible = Aabb::around(screen.corners().map(|corner| to_world.transform_point2(corner)));
    if host.debug_draw.is_new_target(&host.scratch.target) {
        host.scratch.target.within(&visible, |_, shape| host.debug_draw.shape(shape));
    }
}

/// Runs a query and leaves a record of each hit in the results. Returns how many numbers that is.
#[inline]
fn query<const N: usize>(
    host: &mut Host,
    stream: Numbers,
    keep_all: bool,
    run: impl FnOnce(&mut Found, [Shape; N], &Target) -> Option<[DVec2; 2]>,
) -> NativeResult<usize> {
    let shapes = decode(host, &stream)?;
    let found = host.scratch.found.begin(keep_all);
    if let Some([from, to]) = run(found, shapes, &host.scratch.target) {
        host.debug_draw.ray(from, found.hits.first().filter(|_| !keep_all).map_or(to, |(_, _, hit)| hit.point));
    }
    for (_, _, hit) in &found.hits {
        host.debug_draw.contact(hit.point, hit.normal);
    }
    Ok(host.scratch.results.set(found.hits.iter().map(|(_, key, hit)| hit_record(*key, hit, 0.0))))
}

/// The commonest pairs stay in registers, which halves the time of the call.
#[inline(always)]
fn test_pair(host: &mut Host, a: [f64; 6], b: [f64; 6], test: impl Fn(&Shape, &Shape) -> bool) -> bool {
    let circle = |x, y, radius| Shape::Circle { center: DVec2::new(x, y), radius };
    match (a, b, host.debug_draw.is_on) {
        ([RECT, x, y, w, h, 0.0], [RECT, i, j, k, l, 0.0], false) => {
            test(&Shape::Rect(Aabb::new(x, y, w, h)), &Shape::Rect(Aabb::new(i, j, k, l)))
        }
        ([CIRCLE, x, y, r, ..], [CIRCLE, i, j, k, ..], false) => test(&circle(x, y, r), &circle(i, j, k)),
        _ => test_any_pair(host, a, b, test),
    }
}

#[inline(never)]
fn test_any_pair(host: &mut Host, a: [f64; 6], b: [f64; 6], test: impl Fn(&Shape, &Shape) -> bool) -> bool {
    let a = simple_shape(bytemuck::cast(a));
    let b = simple_shape(bytemuck::cast(b));
    if host.debug_draw.is_on {
        host.debug_draw.shape(&a);
        host.debug_draw.shape(&b);
    }
    test(&a, &b)
}

pub fn register(natives: &mut Natives) {
    type N = f64;
    natives.ffi(
        "pair_overlaps",
        |host: &mut Host, a: N, b: N, c: N, d: N, e: N, f: N, g: N, h: N, i: N, j: N, k: N, l: N| {
            test_pair(host, [a, b, c, d, e, f], [g, h, i, j, k, l], narrow::overlaps)
        },
    );
    natives.ffi(
        "pair_touches",
        |host: &mut Host, a: N, b: N, c: N, d: N, e: N, f: N, g: N, h: N, i: N, j: N, k: N, l: N| {
            test_pair(host, [a, b, c, d, e, f], [g, h, i, j, k, l], narrow::touches)
        },
    );
    natives.ffi("matching", |host: &mut Host, stream: Numbers, keep_all: bool, edges_count: bool| {
        query(host, stream, keep_all, |found, [shape], target| {
            found.matching(
                &shape,
                target,
                |a, b| if edges_count { narrow::touches(a, b) } else { narrow::overlaps(a, b) },
            );
            None
        })
    });
    natives.ffi("contacts", |host: &mut Host, stream: Numbers, keep_all: bool| {
        query(host, stream, keep_all, |found, [shape], target| {
            found.contacts(&shape, target);
            None
        })
    });
    natives.ffi("nearest", |host: &mut Host, out: Pointer<Search>, stream: Numbers, beyond: f64, wanted: f64| {
        query(host, stream, wanted > 1.0, |found, [shape], target| {
            let range = found.nearest(&shape, target, beyond, wanted as usize);
            out.put(Search { range: range.unwrap_or(f64::INFINITY) });
            None
        })
    });
    natives.ffi("raycast", |host: &mut Host, stream: Numbers, keep_all: bool, dx: f64, dy: f64, range: f64| {
        query(host, stream, keep_all, |found, [origin], target| {
            let origin = origin.center();
            let direction = vector::normalize(DVec2::new(dx, dy).extend(0.0)).truncate();
            (direction != DVec2::ZERO).then(|| {
                found.ray(origin, direction, range, target);
                [origin, origin + direction * range.min(1e5)]
            })
        })
    });
    natives.ffi("between", |host: &mut Host, stream: Numbers, keep_all: bool| {
        query(host, stream, keep_all, |found, [from, to], target| {
            found.between(from.center(), to.center(), target);
            Some([from.center(), to.center()])
        })
    });
    natives.ffi("sweep", |host: &mut Host, stream: Numbers, keep_all: bool, dx: f64, dy: f64| {
        query(host, stream, keep_all, |found, [shape], target| {
            found.sweep(&shape, DVec2::new(dx, dy), target);
            None
        })
    });
    natives.ffi(
        "view",
        |host: &mut Host, stream: Numbers, facing: f64, half_angle: f64, range: f64| -> NativeResult<usize> {
            let [eye] = decode(host, &stream)?;
            let blockers = host.scratch.target.take_items().into_iter().map(|(_, shape)| shape).collect();
            let outline = view::visible(&Cone { eye: eye.center(), facing, half_angle, range }, blockers);
            Ok(host.scratch.results.set(outline.iter().map(|&DVec2 { x, y }| Point { x, y })))
        },
    );
    natives.ffi("measure", |host: &mut Host, out: Pointer<Bounds>, stream: Numbers| -> NativeResult {
        let shape = Decoder::new(stream.get(), &mut host.scratch.outlines, &host.state.objects).shape()?;
        let Aabb { min, max } = shape.bounds();
        let center = shape.center();
        out.put(Bounds {
            left: min.x,
            top: min.y,
            right: max.x,
            bottom: max.y,
            center_x: center.x,
            center_y: center.y,
        });
        Ok(())
    });
    natives.ffi("overlap_rect", |host: &mut Host, out: Pointer<Area>, stream: Numbers| -> NativeResult<bool> {
        let mut decoder = Decoder::new(stream.get(), &mut host.scratch.outlines, &host.state.objects);
        let shared = narrow::shared_bounds(&decoder.shape()?.bounds(), &decoder.shape()?.bounds());
        Ok(shared.inspect(|it| out.put(Area { x: it.min.x, y: it.min.y, w: it.size().x, h: it.size().y })).is_some())
    });
    natives.ffi("intersection", |host: &mut Host, out: Pointer<Crossing>, stream: Numbers| -> NativeResult<bool> {
        let [Shape::Capsule { a, b, .. }, other] = decode(host, &stream)? else { return Ok(false) };
        Ok(narrow::intersection(a, b, &other)
            .inspect(|(point, t)| out.put(Crossing { x: point.x, y: point.y, t: *t }))
            .is_some())
    });
}
