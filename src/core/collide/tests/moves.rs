//! Random moves in random levels.

use glam::DVec2;

use super::samples::{KINDS, Sampler};
use crate::core::collide::{
    Aabb, Shape, Target,
    convex::Convex,
    movement::{Mover, Response, slide},
    narrow::{closest, overlaps, touches},
};

const ROOM: f64 = 100.0;

/// A closed room, of thick walls, of tiles or of bare segments, with clutter inside.
fn level(sampler: &mut Sampler, style: u32) -> Vec<Shape> {
    let corners = Aabb::default().grown(ROOM).corners();
    let side = 2.0 * ROOM;
    let tile = |place: usize| {
        Shape::rect((place % 12) as f64 * 20.0 - 120.0, (place / 12) as f64 * 20.0 - 120.0, 20.0, 20.0, 0.0)
    };
    let mut shapes: Vec<Shape> = match style % 3 {
        0 => (0..4).map(|wall| Shape::Capsule { a: corners[wall], b: corners[(wall + 1) % 4], radius: 0.0 }).collect(),
        1 => (0..144).filter(|place| [place % 12, place / 12].iter().any(|at| at % 11 == 0)).map(tile).collect(),
        _ => [-ROOM - 1.0, ROOM]
            .into_iter()
            .flat_map(|at| [Shape::rect(at, -ROOM, 1.0, side, 0.0), Shape::rect(-ROOM, at, side, 1.0, 0.0)])
            .collect(),
    };
    shapes.extend((0..24).map(|_| sampler.any(ROOM, 28.0)));
    shapes
}

#[test]
fn in_a_million_moves_no_body_ends_in_a_solid_or_outside_the_room() {
    let mut mover = Mover::default();
    let mut hits = 0;
    let inside = Aabb::default().grown(ROOM + 1e-5);
    for seed in 0..4000 {
        let mut sampler = Sampler::new(seed, seed / 8 % 2 == 0);
        let solids = level(&mut sampler, seed);
        let is_free =
            |body: &Shape| inside.grown(-1.0).contains(&body.bounds()) && !solids.iter().any(|it| touches(body, it));
        let mut body =
            std::iter::repeat_with(|| sampler.shape(KINDS[seed as usize % 8], ROOM, 9.0)).find(is_free).unwrap();
        let target: Target = solids.iter().cloned().collect();
        for step in 0..250 {
            let reach = [5.0, 5.0, 50.0, 50.0, 1e5][sampler.index(5)];
            let response = sampler.index(4);
            let delta = sampler.point(reach);
            let response = [Response::Slide, Response::Slide, Response::Bounce, Response::Stop][response];
            mover.begin(body.clone(), delta, delta, Some(response));
            mover.run(&target).unwrap();
            let moved = body.moved(mover.outcome.offset);
            let outcome = &mover.outcome;
            let is_no_spike = |part: &Convex| part.points.len() > 2 || moved.part_count() == 1;
            let is_in_room = (0..moved.part_count())
                .map(|part| moved.part(part))
                .filter(is_no_spike)
                .all(|part| inside.contains(&Aabb::around(part.points).grown(part.radius)));
            let failed_function = solids.iter().find(|solid| overlaps(&moved, solid));
            assert!(
                failed_function.is_none() && is_in_room && !outcome.crushed,
                "level {seed}, move {step}: {body:?} by {delta} with {response:?} to {moved:?}, in {failed_function:?}"
            );
            assert!(
                outcome.offset.length() <= delta.length() + 1e-4
                    && outcome.velocity.length() <= delta.length() * (1.0 + 1e-9),
                "level {seed}, move {step}: {body:?} by {delta} went {}",
                outcome.offset
            );
            body = moved;
            hits += outcome.impacts.len();
        }
    }
    assert!(hits > 1_000_000);
}

#[test]
fn a_body_that_starts_in_solids_is_put_just_outside_them_or_left() {
    let mut freed = 0;
    for seed in 0..6000 {
        let mut sampler = Sampler::new(seed, seed % 2 == 0);
        let solids = level(&mut sampler, seed);
        let body = sampler.any(ROOM, 12.0);
        let outcome = slide(&body, DVec2::ZERO, &solids.iter().cloned().collect());
        let moved = body.moved(outcome.offset);
        if outcome.crushed || !solids.iter().any(|solid| touches(&body, solid)) {
            assert!(outcome.offset.length() < 1e-5, "{seed}");
        } else {
            let failed_function = solids.iter().find(|solid| overlaps(&moved, solid));
            assert!(failed_function.is_none(), "{seed} {body:?} {} {failed_function:?}", outcome.offset);
            assert!(
                solids.iter().any(|solid| closest(&moved, solid).distance < 0.05),
                "{seed} {body:?} {}",
                outcome.offset
            );
            freed += 1;
        }
    }
    assert!(freed > 1000);
}

#[test]
fn nothing_catches_on_a_floor_of_tiles() {
    let floor: Target = (-40..40).map(|tile| Shape::rect(f64::from(tile) * 7.3, 50.0, 7.3, 7.3, 0.0)).collect();
    for seed in 0..800 {
        let mut sampler = Sampler::new(seed, seed / 8 % 2 == 0);
        let mut body = sampler.shape(KINDS[seed as usize % 8], 10.0, 9.0);
        body.shift(slide(&body, DVec2::Y * 99.0, &floor).offset);
        for _ in 0..30 {
            let run = sampler.point(8.0).x;
            let outcome = slide(&body, DVec2::new(run, 3.0), &floor);
            assert!(
                outcome.offset.abs_diff_eq(DVec2::X * run, 1e-4) && outcome.sides[0].is_some(),
                "{seed} {body:?} {run} {}",
                outcome.offset
            );
            assert_eq!(outcome.sides[1..], [None; 3], "{seed} {body:?} {run}");
            body.shift(outcome.offset);
        }
    }
}
