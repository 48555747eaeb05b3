//! Generators. A negative id stands for the game's own, or during `draw` for its separate stream.

use mlua::BString;

use crate::{
    math::rng::{Generator, seed_from_bytes, seed_from_number},
    script::{
        Host,
        vm::native::{Natives, Numbers, Out, Outcome},
    },
};

#[inline]
fn generator(host: &mut Host, id: i32) -> Outcome<&mut Generator> {
    match u32::try_from(id) {
        Ok(id) => host.state.objects.get_mut(id),
        Err(_) => Ok(&mut host.state.generators[usize::from(host.state.is_drawing)]),
    }
}

pub fn register(natives: &mut Natives) {
    natives.rare("seed_from_text", |_, _, text: BString| Ok(seed_from_bytes(&text)));
    natives.pure("seed_from_number", |number: f64| f64::from(seed_from_number(number)));
    natives.hosted("generator", |host: &mut Host| host.state.objects.add(Generator::SplitMix32(0), 0));
    natives.hosted("seed", |host: &mut Host, id: i32, seed: f64, is_splitmix: bool| {
        let seeded = if is_splitmix { Generator::SplitMix32(seed as u32) } else { Generator::sfc32(seed as u32) };
        generator(host, id).map(|generator| *generator = seeded)
    });
    natives.hosted("random_float", |host: &mut Host, id: i32| generator(host, id).map(Generator::float));
    natives.hosted("random_between", |host: &mut Host, id: i32, lo: f64, hi: f64| {
        generator(host, id).map(|it| it.between(lo, hi))
    });
    natives.hosted("random_int", |host: &mut Host, id: i32, lo: f64, hi: f64| {
        generator(host, id).map(|it| it.int(lo, hi))
    });
    natives.hosted("random_normal", |host: &mut Host, id: i32| generator(host, id).map(Generator::normal));
    natives.hosted("random_weighted", |host: &mut Host, id: i32, weights: Numbers| {
        generator(host, id).map(|it| it.weighted(weights.get()).map_or(0, |index| index + 1))
    });
    natives.hosted("generator_state", |host: &mut Host, out: Out, id: i32| {
        generator(host, id).map(|generator| match *generator {
            Generator::Sfc32(words) => (out.put(words.map(f64::from)), words.len()).1,
            Generator::SplitMix32(word) => (out.put([word.into()]), 1).1,
        })
    });
    natives.hosted("set_generator_state", |host: &mut Host, id: i32, words: u32, a: f64, b: f64, c: f64, d: f64| {
        let state = if words == 1 {
            Generator::SplitMix32(a as u32)
        } else {
            Generator::Sfc32([a, b, c, d].map(|word| word as u32))
        };
        generator(host, id).map(|generator| *generator = state)
    });
}
