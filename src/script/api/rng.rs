//! Generators. No id stands for the game's own, or during `draw` for its separate stream.

use mlua::BString;

use super::records::GeneratorState;
use crate::{
    core::math::rng::{Generator, seed_from_bytes, seed_from_number},
    script::{
        host::{Host, Natives},
        vm::{
            arguments::{Numbers, Optional, Pointer},
            error::NativeResult,
        },
    },
};

#[inline]
fn generator(host: &mut Host, id: Optional) -> NativeResult<&mut Generator> {
    match id.get() {
        Some(id) => host.state.objects.get_mut(id as u32),
        None => Ok(&mut host.state.generators[usize::from(host.state.is_drawing)]),
    }
}

pub fn register(natives: &mut Natives) {
    natives.function("seed_from_text", |_, text: BString| seed_from_bytes(&text));
    natives.ffi("seed_from_number", |number: f64| f64::from(seed_from_number(number)));
    natives.ffi("generator", |host: &mut Host| NativeResult::Ok(host.state.objects.add(Generator::SplitMix32(0), 0)));
    natives.ffi("seed", |host: &mut Host, id: Optional, seed: f64, is_splitmix: bool| {
        let seeded = if is_splitmix { Generator::SplitMix32(seed as u32) } else { Generator::sfc32(seed as u32) };
        generator(host, id).map(|generator| *generator = seeded)
    });
    natives.ffi("random_float", |host: &mut Host, id: Optional| generator(host, id).map(Generator::float));
    natives.ffi("random_between", |host: &mut Host, id: Optional, lo: f64, hi: f64| {
        generator(host, id).map(|it| it.between(lo, hi))
    });
    natives.ffi("random_int", |host: &mut Host, id: Optional, lo: f64, hi: f64| {
        generator(host, id).map(|it| it.int(lo, hi))
    });
    natives.ffi("random_normal", |host: &mut Host, id: Optional| generator(host, id).map(Generator::normal));
    natives.ffi("random_weighted", |host: &mut Host, id: Optional, weights: Numbers| {
        generator(host, id).map(|it| it.weighted(weights.get()).map_or(0, |index| index + 1))
    });
    natives.ffi("generator_state", |host: &mut Host, out: Pointer<GeneratorState>, id: Optional| {
        let (length, words) = match *generator(host, id)? {
            Generator::Sfc32(words) => (4.0, words),
            Generator::SplitMix32(word) => (1.0, [word, 0, 0, 0]),
        };
        let [a, b, c, d] = words.map(f64::from);
        out.put(GeneratorState { length, a, b, c, d });
        NativeResult::Ok(())
    });
    natives.ffi("set_generator_state", |host: &mut Host, id: Optional, state: Pointer<GeneratorState>| {
        let GeneratorState { length, a, b, c, d } = state.get();
        let words = [a, b, c, d].map(|word| word as u32);
        let state = if length == 1.0 { Generator::SplitMix32(words[0]) } else { Generator::Sfc32(words) };
        generator(host, id).map(|generator| *generator = state)
    });
}
