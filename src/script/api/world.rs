//! The broad phase: pairs, and worlds.

use std::rc::Rc;

use glam::DVec2;

use super::{
    collide::decode,
    shapes::{Decoder, key_numbers},
};
use crate::{
    collide::{Key, World, pairs},
    script::{
        Host,
        objects::Shared,
        vm::native::{Natives, Numbers, Outcome},
    },
};

/// What a pair takes on its way to the script.
const BYTES_PER_PAIR: usize = 128;

pub fn register(natives: &mut Natives) {
    natives.hosted("pairs_among", pairs_among);
    natives.hosted("pairs_between", pairs_between);
    natives.hosted("separate_all", separate_all);

    natives.hosted("world", |host: &mut Host| host.state.objects.add(Shared::<World>::default(), 0));
    natives.hosted("world_add", world_add);
    natives.hosted("world_remove", |host: &mut Host, id: u32, slot: u32| {
        host.state.objects.get::<Shared<World>>(id).map(|world| world.borrow_mut().remove(slot as usize))
    });
    natives.hosted("world_set", |host: &mut Host, id: u32, stream: Numbers| -> Outcome {
        let mut world = host.state.objects.get::<Shared<World>>(id)?.borrow_mut();
        let mut decoder = Decoder::new(stream.get(), &mut host.scratch.outlines, &host.state.objects);
        while !decoder.is_done() {
            let (shape, [slot]) = (decoder.shape()?, decoder.numbers()?);
            world.set(slot as usize, shape);
        }
        Ok(())
    });
    natives.hosted("world_slots", |host: &mut Host, id: u32| -> Outcome<usize> {
        host.scratch.results =
            host.state.objects.get::<Shared<World>>(id)?.borrow().slots().into_iter().map(|slot| slot as f64).collect();
        Ok(host.scratch.results.len())
    });
}

fn pair_limit(host: &Host) -> usize {
    host.settings.limits.memory_bytes() / BYTES_PER_PAIR
}

fn too_many(host: &Host) -> String {
    format!("more than {} pairs overlap, which is too many to hold (--max-memory)", pair_limit(host))
}

fn pairs_among(host: &mut Host, stream: Numbers) -> Outcome<usize> {
    let [] = decode(host, &stream)?;
    // A plain list is not copied, and the places of its items are their entries.
    let (items, pairs) = match host.scratch.target.only_loose() {
        Some(loose) => (Vec::new(), pairs::among(loose, pair_limit(host))),
        None => {
            let items = host.scratch.target.take_items();
            let pairs = pairs::among(&items, pair_limit(host));
            (items, pairs)
        }
    };
    let key = |&entry: &u32| items.get(entry as usize).map_or(Key { entry, ..Key::default() }, |item| item.0);
    let pairs = pairs.map_err(|_| too_many(host))?;
    host.scratch.results.clear();
    host.scratch.results.extend(pairs.as_flattened().iter().map(key).flat_map(key_numbers));
    Ok(host.scratch.results.len())
}

fn pairs_between(host: &mut Host, first: Numbers, second: Numbers) -> Outcome<usize> {
    let [] = decode(host, &second)?;
    let mut other = std::mem::take(&mut host.scratch.target);
    let [] = decode(host, &first)?;
    // Only the part of a large map that the other side reaches is listed.
    let items = host.scratch.target.take_items_near(&other.bounds());
    let pairs = pairs::between(&items, &mut other, pair_limit(host)).map_err(|_| too_many(host))?;
    host.scratch.results.clear();
    host.scratch.results.extend(pairs.as_flattened().iter().flat_map(|&key| key_numbers(key)));
    Ok(host.scratch.results.len())
}

fn separate_all(host: &mut Host, stream: Numbers) -> Outcome<usize> {
    let [] = decode(host, &stream)?;
    let mut items = host.scratch.target.take_items();
    let moves = pairs::separate(&mut items, pair_limit(host)).map_err(|_| too_many(host))?;
    let moved = items.iter().zip(moves).filter(|(_, offset)| *offset != DVec2::ZERO);
    host.scratch.results.clear();
    host.scratch.results.extend(moved.flat_map(|((key, _), offset)| [key_numbers(*key), offset.to_array()]).flatten());
    Ok(host.scratch.results.len())
}

/// Returns the item's slot.
fn world_add(host: &mut Host, id: u32, stream: Numbers) -> Outcome<usize> {
    let world = Rc::clone(host.state.objects.get::<Shared<World>>(id)?);
    host.admit(0)?;
    let shape = Decoder::new(stream.get(), &mut host.scratch.outlines, &host.state.objects).shape()?;
    let slot = world.borrow_mut().add(shape);
    host.state.objects.charge(id, world.borrow().bytes());
    Ok(slot)
}
