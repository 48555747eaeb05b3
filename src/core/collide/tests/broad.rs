//! The broad phase against brute force.

use std::{cell::RefCell, rc::Rc};

use glam::DVec2;

use super::samples::{Kind, Sampler};
use crate::core::collide::{Key, Shape, Target, World, narrow, pairs, query::Found};

type Query<'a> = &'a dyn Fn(&mut Found, &Target);

/// Mostly a crowd, with some in one spot, some very far, and some enormous.
fn awkward(sampler: &mut Sampler) -> Shape {
    match sampler.index(20) {
        0 => Shape::rect(-50_000.0, sampler.between(-200.0, 200.0), 100_000.0, 10.0, 0.0),
        1 => sampler.any(20.0, 20.0).moved(DVec2::new(-3e9, 7e8)),
        2..6 => sampler.shape(Kind::Circle, 1.0, 2.0),
        _ => sampler.any(200.0, 14.0),
    }
}

#[test]
fn pairs_are_those_of_a_double_loop() {
    for (seed, count) in (0..).zip([0, 1, 2, 9, 70, 600, 1500].repeat(2)) {
        let mut sampler = Sampler::new(seed, seed % 2 == 0);
        let items: Vec<_> = (0..count).map(|entry| (Key { entry, ..Key::default() }, awkward(&mut sampler))).collect();
        let every = (0..count).flat_map(|a| (0..count).map(move |b| [a, b]));
        let expected: Vec<_> =
            every.filter(|&[a, b]| narrow::overlaps(&items[a as usize].1, &items[b as usize].1)).collect();
        let mut same: Target = items.iter().map(|(_, shape)| shape.clone()).collect();
        let between = pairs::between(&items, &mut same, usize::MAX).unwrap();
        assert!(between.iter().map(|pair| pair.map(|key| key.entry)).eq(expected.iter().copied()), "{seed}");
        assert!(
            pairs::among(&items, expected.len() / 2).unwrap().iter().eq(expected.iter().filter(|[a, b]| a < b)),
            "{seed}"
        );
    }
}

#[test]
fn a_world_answers_as_its_list_does_through_adds_moves_and_removals() {
    for seed in 0..6 {
        let mut sampler = Sampler::new(seed, seed % 2 == 0);
        let world = Rc::new(RefCell::new(World::default()));
        let mut list = Vec::<(usize, Shape)>::new();
        let mut indexed = Target::default();
        let mut total_hits = 0;
        indexed.push_index(world.clone(), [None; 2]);
        for round in 0..400 {
            for _ in 0..12 {
                let place = sampler.index(list.len().max(1));
                let shape = awkward(&mut sampler);
                match sampler.index(10) {
                    choice if list.is_empty() || choice < if round < 250 { 3 } else { 0 } => {
                        list.push((world.borrow_mut().add(shape.clone()), shape))
                    }
                    0..5 => world.borrow_mut().remove(list.remove(place).0),
                    choice => {
                        list[place].1 = if choice == 5 { shape } else { list[place].1.moved(sampler.point(6.0)) };
                        world.borrow_mut().set(list[place].0, list[place].1.clone());
                    }
                }
            }
            let plain: Target = list.iter().map(|(_, shape)| shape.clone()).collect();
            let probe = awkward(&mut sampler);
            let delta = sampler.point(500.0);
            let keep_all = round % 2 == 0;
            let queries: [Query; 5] = [
                &|found, target| found.matching(&probe, target, narrow::touches),
                &|found, target| found.contacts(&probe, target),
                &|found, target| found.sweep(&probe, delta, target),
                &|found, target| found.ray(probe.center(), delta.normalize_or(DVec2::X), f64::INFINITY, target),
                &|found, target| _ = found.nearest(&probe, target, -1.0, if keep_all { usize::MAX } else { 1 }),
            ];
            for (number, query) in queries.iter().enumerate() {
                let mut expected = Found::default();
                let mut actual = Found::default();
                query(expected.begin(keep_all), &plain);
                query(actual.begin(keep_all), &indexed);
                let expected = expected.hits.iter().map(|(_, key, hit)| (list[key.entry as usize].0, hit.point));
                assert!(
                    actual.hits.iter().map(|(_, key, hit)| (key.item.id as usize, hit.point)).eq(expected),
                    "{seed} {round} {number}"
                );
                total_hits += actual.hits.len();
            }
        }
        assert!(total_hits > 5000);
    }
}
