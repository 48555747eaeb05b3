//! Every pair of shapes, against parry2d and against laws.

use glam::DVec2;
use parry2d_f64::query::{self, Ray, ShapeCastOptions};

use super::{
    samples::{KINDS, Kind, Sampler},
    twins::{twin, vector},
};
use crate::core::{
    collide::{
        Shape,
        narrow::{self, *},
    },
    math::vector::from_angle,
};

fn each_pair(is_coarse: bool, count: usize, mut check: impl FnMut([Kind; 2], &Shape, &Shape, &mut Sampler)) {
    let mut sampler = Sampler::new(1, is_coarse);
    for kinds in KINDS.iter().flat_map(|&a| KINDS.map(|b| [a, b])) {
        for _ in 0..count {
            let [a, b] = kinds.map(|kind| sampler.shape(kind, 14.0, 16.0));
            check(kinds, &a, &b, &mut sampler);
        }
    }
}

/// Fine shapes, coarse ones, and coarse ones ten million pixels out.
fn each_hard_pair(mut check: impl FnMut(&Shape, &Shape, &mut Sampler)) {
    for (is_coarse, offset) in [(false, 0.0), (true, 0.0), (true, 1e7)] {
        let offset = DVec2::new(offset, -offset);
        each_pair(is_coarse, 600, |_, a, b, sampler| check(&a.moved(offset), &b.moved(offset), sampler));
    }
}

#[test]
fn distances_and_depths_agree_with_parry() {
    let mut overlapping = 0;
    each_pair(false, 400, |kinds, a, b, _| {
        let (p, first) = twin(kinds[0], a);
        let (q, second) = twin(kinds[1], b);
        let distance = query::distance(&p, &*first, &q, &*second).unwrap().distance;
        let hit = closest(a, b);
        let ours = narrow::distance(a, b);
        assert!((ours - distance).abs() < 1e-4 && (hit.distance - ours).abs() < 1e-9, "{a:?} {b:?} {distance}");
        assert!(second.distance_to_point(&q, vector(hit.point), true) < 1e-4, "{a:?} {b:?} {hit:?}");
        assert!(
            ours == 0.0 || (first.distance_to_point(&p, vector(hit.point), true) - ours).abs() < 1e-4,
            "{a:?} {b:?}"
        );
        assert_eq!(touches(a, b), distance < 1e-6, "{a:?} {b:?}");
        assert_eq!(overlaps(a, b), distance < 1e-6, "{a:?} {b:?}");
        overlapping += usize::from(overlaps(a, b));
        // parry's depth for two thin shapes is not the shortest move that parts them.
        if overlaps(a, b) && !kinds.contains(&Kind::Concave) && !kinds.contains(&Kind::Segment) {
            let depth = -query::contact(&p, &*first, &q, &*second, 0.0).unwrap().unwrap().dist;
            assert!((contact(a, b).unwrap().depth - depth).abs() < 2e-3, "{a:?} {b:?} {depth} {:?}", contact(a, b));
        }
    });
    assert!(overlapping > 5000);
}

#[test]
fn rays_and_sweeps_agree_with_parry() {
    let mut hits = 0;
    each_pair(false, 300, |kinds, a, b, sampler| {
        let (p, first) = twin(kinds[0], a);
        let (q, second) = twin(kinds[1], b);
        let direction = from_angle(sampler.between(0.0, 7.0));
        let expected = second.cast_ray(&q, &Ray::new(vector(a.center()), vector(direction)), 40.0, true);
        let agrees = |ours: Option<Hit>, theirs: Option<f64>| match (ours, theirs) {
            (Some(ours), Some(theirs)) => (ours.distance - theirs).abs() < 1e-2,
            _ => ours.is_none() && theirs.is_none(),
        };
        assert!(agrees(raycast(a.center(), direction, 40.0, b), expected), "{a:?} {b:?} {direction} {expected:?}");
        if !touches(a, b) {
            let speed = vector(direction);
            let options = ShapeCastOptions::with_max_time_of_impact(40.0);
            let expected = query::cast_shapes(&p, speed, &*first, &q, speed * 0.0, &*second, options).unwrap();
            let ours = sweep(a, direction * 40.0, b);
            let expected = expected.map(|hit| hit.time_of_impact);
            assert!(agrees(ours, expected), "{a:?} {b:?} {direction} {expected:?} {ours:?}");
            hits += usize::from(ours.is_some());
        }
    });
    assert!(hits > 2000);
}

#[test]
fn the_order_of_a_pair_and_where_it_lies_change_nothing() {
    each_hard_pair(|a, b, _| {
        let answers = |a: &Shape, b: &Shape| {
            (overlaps(a, b), touches(a, b), closest(a, b).distance, contact(a, b).map_or(0.0, |hit| hit.depth))
        };
        let offset = DVec2::new(4096.0, -512.0);
        let first = answers(a, b);
        for other in [answers(b, a), answers(&a.moved(offset), &b.moved(offset))] {
            assert_eq!((first.0, first.1), (other.0, other.1), "{a:?} {b:?}");
            assert!(
                (first.2 - other.2).abs() < 1e-5 && (first.3 - other.3).abs() < 1e-2,
                "{a:?} {b:?} {first:?} {other:?}"
            );
        }
    });
}

#[test]
fn a_contact_parts_the_shapes_and_no_further() {
    each_hard_pair(|a, b, _| {
        assert_eq!(contact(a, b).is_some(), overlaps(a, b), "{a:?} {b:?}");
        let Some(hit) = contact(a, b) else { return };
        let parted = a.moved(hit.normal * hit.depth);
        assert!((hit.normal.length() - 1.0).abs() < 1e-9 && hit.point.is_finite(), "{a:?} {b:?} {hit:?}");
        assert!(!overlaps(&parted, b) && closest(&parted, b).distance < 1e-2, "{a:?} {b:?} {hit:?}");
    });
}

#[test]
fn a_sweep_stops_touching_and_never_passes_through() {
    each_hard_pair(|a, b, sampler| {
        let delta = sampler.point(40.0);
        if overlaps(a, b) {
            return;
        }
        let hit = sweep(a, delta, b);
        let travel = hit.map_or(delta, |hit| delta.normalize() * hit.distance);
        for share in [0.2, 0.4, 0.6, 0.8, 1.0] {
            assert!(!overlaps(&a.moved(travel * share), b), "{a:?} {b:?} {delta} {hit:?} {share}");
        }
        if let Some(hit) = hit {
            assert!(touches(&a.moved(travel), b) && hit.normal.dot(delta) <= 1e-9, "{a:?} {b:?} {delta} {hit:?}");
            assert!(closest(&Shape::point(hit.point), b).distance < 1e-4, "{a:?} {b:?} {delta} {hit:?}");
        }
    });
}

#[test]
fn a_ray_hits_where_it_first_touches() {
    each_hard_pair(|a, b, sampler| {
        let origin = a.bounds().min.round();
        let direction = sampler.point(12.0).normalize_or(DVec2::X);
        let hit = raycast(origin, direction, 40.0, b);
        let clear = hit.map_or(40.0, |hit| hit.distance - 0.02);
        assert!(
            clear < 0.0 || !touches(&Shape::Capsule { a: origin, b: origin + direction * clear, radius: 0.0 }, b),
            "{origin} {direction} {b:?} {hit:?}"
        );
        if let Some(hit) = hit {
            assert!(closest(&Shape::point(hit.point), b).distance < 1e-5, "{origin} {direction} {b:?} {hit:?}");
            assert!((hit.normal.length() - 1.0).abs() < 1e-9);
        }
    });
}
