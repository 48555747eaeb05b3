//! Queries. A query's stream holds the shapes that ask, and then the target.

use glam::DVec2;

use super::shapes::{CIRCLE, Decoder, RECT, hit_numbers, simple_shape};
use crate::{
    collide::{
        Aabb, Shape, Target, narrow,
        query::Found,
        view::{self, Cone},
    },
    math::vector,
    script::{
        Host,
        vm::native::{Natives, Numbers, Out, Outcome},
    },
};

/// Returns the first shapes of a stream, and leaves the rest in the host's target.
#[inline]
pub fn decode<const N: usize>(host: &mut Host, stream: &Numbers) -> Outcome<[Shape; N]> {
    let mut decoder = Decoder::new(stream.get(), &mut host.scratch.outlines, &host.state.objects);
    let mut shapes = std::array::from_fn(|_| Shape::default());
    for shape in &mut shapes {
        *shape = decoder.shape()?;
    }
    decoder.target(&mut host.scratch.target)?;
    if host.probe.is_on {
        mark(host, &shapes);
    }
    Ok(shapes)
}

#[cold]
fn mark(host: &mut Host, shapes: &[Shape]) {
    shapes.iter().for_each(|shape| host.probe.shape(shape));
    let (screen, to_world) = (host.state.graphics.screen().whole().to_aabb(), host.state.graphics.camera.inverse());
    let visible = Aabb::around(screen.corners().map(|corner| to_world.transform_point2(corner)));
    if host.probe.is_new_target(&host.scratch.target) {
        host.scratch.target.within(&visible, |_, shape| host.probe.shape(shape));
    }
}

/// Runs a query and leaves eight numbers for each hit in the results. Returns how many numbers that is.
#[inline]
fn query<const N: usize>(
    host: &mut Host,
    stream: Numbers,
    keep_all: bool,
    run: impl FnOnce(&mut Found, [Shape; N], &Target) -> Option<[DVec2; 2]>,
) -> Outcome<usize> {
    let shapes = decode(host, &stream)?;
    let found = host.scratch.found.begin(keep_all);
    if let Some([from, to]) = run(found, shapes, &host.scratch.target) {
        host.probe.ray(from, found.hits.first().filter(|_| !keep_all).map_or(to, |(_, _, hit)| hit.point));
    }
    host.scratch.results.clear();
    for &(_, key, hit) in &found.hits {
        host.scratch.results.extend(hit_numbers(key, &hit));
        host.probe.contact(hit.point, hit.normal);
    }
    Ok(host.scratch.results.len())
}

/// The commonest pairs stay in registers, which halves the time of the call.
#[inline(always)]
fn test_pair(host: &mut Host, a: [f64; 6], b: [f64; 6], test: impl Fn(&Shape, &Shape) -> bool) -> bool {
    let circle = |x, y, radius| Shape::Circle { center: DVec2::new(x, y), radius };
    match (a, b, host.probe.is_on) {
        ([RECT, x, y, w, h, 0.0], [RECT, i, j, k, l, 0.0], false) => {
            test(&Shape::Rect(Aabb::new(x, y, w, h)), &Shape::Rect(Aabb::new(i, j, k, l)))
        }
        ([CIRCLE, x, y, r, ..], [CIRCLE, i, j, k, ..], false) => test(&circle(x, y, r), &circle(i, j, k)),
        _ => test_any_pair(host, a, b, test),
    }
}

#[inline(never)]
fn test_any_pair(host: &mut Host, a: [f64; 6], b: [f64; 6], test: impl Fn(&Shape, &Shape) -> bool) -> bool {
    let (a, b) = (simple_shape(a), simple_shape(b));
    if host.probe.is_on {
        host.probe.shape(&a);
        host.probe.shape(&b);
    }
    test(&a, &b)
}

pub fn register(natives: &mut Natives) {
    type N = f64;
    natives.hosted(
        "pair_overlaps",
        |host: &mut Host, a: N, b: N, c: N, d: N, e: N, f: N, g: N, h: N, i: N, j: N, k: N, l: N| {
            test_pair(host, [a, b, c, d, e, f], [g, h, i, j, k, l], narrow::overlaps)
        },
    );
    natives.hosted(
        "pair_touches",
        |host: &mut Host, a: N, b: N, c: N, d: N, e: N, f: N, g: N, h: N, i: N, j: N, k: N, l: N| {
            test_pair(host, [a, b, c, d, e, f], [g, h, i, j, k, l], narrow::touches)
        },
    );
    natives.hosted("matching", |host: &mut Host, stream: Numbers, keep_all: bool, edges_count: bool| {
        query(host, stream, keep_all, |found, [shape], target| {
            found.matching(
                &shape,
                target,
                |a, b| if edges_count { narrow::touches(a, b) } else { narrow::overlaps(a, b) },
            );
            None
        })
    });
    natives.hosted("contacts", |host: &mut Host, stream: Numbers, keep_all: bool| {
        query(host, stream, keep_all, |found, [shape], target| {
            found.contacts(&shape, target);
            None
        })
    });
    natives.hosted("nearest", |host: &mut Host, out: Out, stream: Numbers, wanted: f64| {
        query(host, stream, wanted > 1.0, |found, [shape], target| {
            out.put([found.nearest(&shape, target, wanted as usize).into()]);
            None
        })
    });
    natives.hosted("raycast", |host: &mut Host, stream: Numbers, keep_all: bool, dx: f64, dy: f64, range: f64| {
        query(host, stream, keep_all, |found, [origin], target| {
            let (origin, direction) = (origin.center(), vector::normalize(DVec2::new(dx, dy).extend(0.0)).truncate());
            (direction != DVec2::ZERO).then(|| {
                found.ray(origin, direction, range, target);
                [origin, origin + direction * range.min(1e5)]
            })
        })
    });
    natives.hosted("between", |host: &mut Host, stream: Numbers, keep_all: bool| {
        query(host, stream, keep_all, |found, [from, to], target| {
            found.between(from.center(), to.center(), target);
            Some([from.center(), to.center()])
        })
    });
    natives.hosted("sweep", |host: &mut Host, stream: Numbers, keep_all: bool, dx: f64, dy: f64| {
        query(host, stream, keep_all, |found, [shape], target| {
            found.sweep(&shape, DVec2::new(dx, dy), target);
            None
        })
    });
    natives.hosted(
        "view",
        |host: &mut Host, stream: Numbers, facing: f64, half_angle: f64, range: f64| -> Outcome<usize> {
            let [eye] = decode(host, &stream)?;
            let blockers = host.scratch.target.take_items().into_iter().map(|(_, shape)| shape).collect();
            let outline = view::visible(&Cone { eye: eye.center(), facing, half_angle, range }, blockers);
            host.scratch.results = outline.iter().flat_map(DVec2::to_array).collect();
            Ok(host.scratch.results.len())
        },
    );
    natives.hosted("measure", |host: &mut Host, out: Out, stream: Numbers| -> Outcome {
        let shape = Decoder::new(stream.get(), &mut host.scratch.outlines, &host.state.objects).shape()?;
        let (Aabb { min, max }, center) = (shape.bounds(), shape.center());
        out.put([min.x, min.y, max.x, max.y, center.x, center.y]);
        Ok(())
    });
    natives.hosted("intersection", |host: &mut Host, out: Out, stream: Numbers| -> Outcome<bool> {
        let [Shape::Capsule { a, b, .. }, other] = decode(host, &stream)? else { return Ok(false) };
        Ok(narrow::intersection(a, b, &other).inspect(|(point, t)| out.put([point.x, point.y, *t])).is_some())
    });
}
