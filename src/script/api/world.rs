//! The broad phase: pairs, and worlds.

use std::rc::Rc;

use glam::DVec2;

use super::{
    collide::decode,
    records::Pair,
    shapes::{Decoder, key_numbers, shift_record},
};
use crate::{
    core::collide::{Key, World, pairs},
    script::{
        host::{Host, Natives, objects::SharedCell},
        vm::{arguments::Numbers, error::NativeResult},
    },
};

/// What a pair takes on its way to the script.
const BYTES_PER_PAIR: usize = 128;

pub fn register(natives: &mut Natives) {
    natives.ffi("pairs_among", pairs_among);
    natives.ffi("pairs_between", pairs_between);
    natives.ffi("separate_all", separate_all);

    natives.ffi("world", |host: &mut Host| NativeResult::Ok(host.state.objects.add(SharedCell::<World>::default(), 0)));
    natives.ffi("world_add", world_add);
    natives.ffi("world_remove", |host: &mut Host, id: u32, slot: u32| {
        host.state.objects.get::<SharedCell<World>>(id).map(|world| world.borrow_mut().remove(slot as usize))
    });
    natives.ffi("world_set", |host: &mut Host, id: u32, stream: Numbers| -> NativeResult {
        let mut world = host.state.objects.get::<SharedCell<World>>(id)?.borrow_mut();
        let mut decoder = Decoder::new(stream.get(), &mut host.scratch.outlines, &host.state.objects);
        while !decoder.is_done() {
            let shape = decoder.shape()?;
            world.set(decoder.take::<f64>()? as usize, shape);
        }
        Ok(())
    });
    natives.ffi("world_slots", |host: &mut Host, id: u32| -> NativeResult<usize> {
        let slots = host.state.objects.get::<SharedCell<World>>(id)?.borrow().slots();
        host.scratch.results.0 = slots.into_iter().map(|slot| slot as f64).collect();
        Ok(host.scratch.results.0.len())
    });
}

fn pair_limit(host: &Host) -> usize {
    host.settings.limits.memory_bytes() / BYTES_PER_PAIR
}

fn too_many(host: &Host) -> String {
    format!("more than {} pairs overlap, which is too many to hold (--max-memory)", pair_limit(host))
}

#[inline]
fn pair_record(keys: [Key; 2]) -> Pair {
    let [[entry, id], [other_entry, other_id]] = keys.map(key_numbers);
    Pair { entry, id, other_entry, other_id }
}

fn pairs_among(host: &mut Host, stream: Numbers) -> NativeResult<usize> {
    let [] = decode(host, &stream)?;
    // A plain list is not copied, and the indices of its items are their entries.
    let (items, pairs) = match host.scratch.target.as_plain_list() {
        Some(list) => (Vec::new(), pairs::among(list, pair_limit(host))),
        None => {
            let items = host.scratch.target.take_items();
            let pairs = pairs::among(&items, pair_limit(host));
            (items, pairs)
        }
    };
    let key = |entry: u32| items.get(entry as usize).map_or(Key { entry, ..Key::default() }, |item| item.0);
    let pairs = pairs.map_err(|_| too_many(host))?;
    Ok(host.scratch.results.set(pairs.into_iter().map(|entries| pair_record(entries.map(key)))))
}

fn pairs_between(host: &mut Host, first: Numbers, second: Numbers) -> NativeResult<usize> {
    let [] = decode(host, &second)?;
    let mut other = std::mem::take(&mut host.scratch.target);
    let [] = decode(host, &first)?;
    // Only the part of a large map that the other side reaches is listed.
    let items = host.scratch.target.take_items_near(&other.bounds());
    let pairs = pairs::between(&items, &mut other, pair_limit(host)).map_err(|_| too_many(host))?;
    Ok(host.scratch.results.set(pairs.into_iter().map(pair_record)))
}

fn separate_all(host: &mut Host, stream: Numbers) -> NativeResult<usize> {
    let [] = decode(host, &stream)?;
    let mut items = host.scratch.target.take_items();
    let moves = pairs::separate(&mut items, pair_limit(host)).map_err(|_| too_many(host))?;
    let moved = items.iter().zip(moves).filter(|(_, offset)| *offset != DVec2::ZERO);
    Ok(host.scratch.results.set(moved.map(|((key, _), offset)| shift_record(*key, offset, false))))
}

/// Returns the item's slot.
fn world_add(host: &mut Host, id: u32, stream: Numbers) -> NativeResult<usize> {
    let world = Rc::clone(host.state.objects.get::<SharedCell<World>>(id)?);
    host.check_memory(0)?;
    let shape = Decoder::new(stream.get(), &mut host.scratch.outlines, &host.state.objects).shape()?;
    let slot = world.borrow_mut().add(shape);
    host.state.objects.set_size(id, world.borrow().bytes());
    Ok(slot)
}
