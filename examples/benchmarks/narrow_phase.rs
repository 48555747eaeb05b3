//! Each narrow-phase query beside parry2d's, on the same pairs. Each side's shapes are built beforehand.

use std::{hint::black_box, rc::Rc};

use glam::{DVec2, DVec3};
use parry2d_f64::{
    math::Pose,
    query::{self, Ray, ShapeCastOptions},
    shape::SharedShape,
};

use crate::{
    core::{
        collide::{Shape, narrow, three_d},
        math::vector::from_angle,
    },
    race,
    samples::{KINDS, Kind, Sampler},
    twins::{twin, vector},
};

const REACH: f64 = 40.0;

struct Case {
    a: Shape,
    b: Shape,
    first: (Pose, SharedShape),
    second: (Pose, SharedShape),
    direction: DVec2,
}

fn cases(kinds: &[Kind]) -> Vec<Case> {
    let mut sampler = Sampler::new(1, false);
    let case = |_| {
        let [first, second] = [0; 2].map(|_| kinds[sampler.index(kinds.len())]);
        let [a, b] = [first, second].map(|kind| sampler.shape(kind, 14.0, 16.0));
        Case {
            first: twin(first, &a),
            second: twin(second, &b),
            a,
            b,
            direction: from_angle(sampler.between(0.0, 7.0)),
        }
    };
    (0..2000).map(case).collect()
}

fn compare<A, B>(name: &str, groups: &[Vec<Case>], ours: impl Fn(&Case) -> A, theirs: impl Fn(&Case) -> B) {
    print!("  {name:9}");
    for cases in groups {
        let mut run_ours = || {
            for case in cases.iter() {
                black_box(ours(black_box(case)));
            }
        };
        let mut run_theirs = || {
            for case in cases.iter() {
                black_box(theirs(black_box(case)));
            }
        };
        let [ours, theirs] = race(40, [&mut run_ours, &mut run_theirs]).map(|time| time * 1e9 / cases.len() as f64);
        print!(" {ours:6.0} ns {:4.1}x", theirs / ours);
    }
    println!();
}

pub fn run() {
    let kinds: [&[Kind]; 7] =
        [&[Kind::Circle], &[Kind::Rect], &[Kind::Turned], &[Kind::Capsule], &[Kind::Convex], &[Kind::Concave], &KINDS];
    let groups = kinds.map(cases);
    let titles = ["circles", "rects", "turned", "capsules", "convex", "concave", "all mixed"];
    println!(
        "  {:9}{}   (our time, and how many times as fast as parry2d)",
        "",
        titles.map(|title| format!("{title:>16}")).concat()
    );
    compare(
        "overlaps",
        &groups,
        |it| narrow::overlaps(&it.a, &it.b),
        |Case { first, second, .. }| query::intersection_test(&first.0, &*first.1, &second.0, &*second.1),
    );
    compare(
        "touches",
        &groups,
        |it| narrow::touches(&it.a, &it.b),
        |Case { first, second, .. }| query::intersection_test(&first.0, &*first.1, &second.0, &*second.1),
    );
    compare(
        "distance",
        &groups,
        |it| narrow::distance(&it.a, &it.b),
        |Case { first, second, .. }| query::distance(&first.0, &*first.1, &second.0, &*second.1),
    );
    compare(
        "closest",
        &groups,
        |it| narrow::closest(&it.a, &it.b),
        |Case { first, second, .. }| query::closest_points(&first.0, &*first.1, &second.0, &*second.1, f64::MAX),
    );
    compare(
        "contact",
        &groups,
        |it| narrow::contact(&it.a, &it.b),
        |Case { first, second, .. }| query::contact(&first.0, &*first.1, &second.0, &*second.1, 0.0),
    );
    compare(
        "sweep",
        &groups,
        |it| narrow::sweep(&it.a, it.direction * REACH, &it.b),
        |Case { first, second, direction, .. }| {
            let speed = vector(*direction);
            let options = ShapeCastOptions::with_max_time_of_impact(REACH);
            query::cast_shapes(&first.0, speed, &*first.1, &second.0, speed * 0.0, &*second.1, options)
        },
    );
    compare(
        "raycast",
        &groups,
        |it| narrow::raycast(it.a.center(), it.direction, REACH, &it.b),
        |it| {
            it.second.1.cast_ray_and_get_normal(
                &it.second.0,
                &Ray::new(vector(it.a.center()), vector(it.direction)),
                REACH,
                true,
            )
        },
    );
    mesh_ray();
}

fn mesh_ray() {
    let mut sampler = Sampler::new(1, false);
    let mut point = |reach: f64| DVec3::from_array([0; 3].map(|_| sampler.between(-reach, reach)));
    let triangles: Vec<[DVec3; 3]> =
        (0..100_000).map(|_| [point(100.0); 3].map(|center| center + point(2.0))).collect();
    let mesh = Rc::new(three_d::Mesh::new(triangles.clone()));
    let solid = three_d::Solid::Mesh { mesh, position: DVec3::ZERO, rotation: DVec3::ZERO, scale: DVec3::ONE };
    let rays: Vec<_> =
        (0..1000).map(|_| three_d::Ray { origin: point(100.0), direction: point(1.0).normalize() }).collect();
    let mut indexed = || {
        for &ray in rays.iter() {
            black_box(solid.raycast(ray, f64::INFINITY));
        }
    };
    let mut each = || {
        for &it in triangles.iter() {
            black_box(three_d::Solid::Triangle(it).raycast(rays[0], f64::INFINITY));
        }
    };
    let [indexed, each] = race(10, [&mut indexed, &mut each]);
    println!("  a ray into 100,000 triangles: {:.1} µs, {:.0}x testing each", indexed * 1e3, each / indexed * 1e3);
}
