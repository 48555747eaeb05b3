//! Buttons, the mouse and sticks. Lua looks each name up once, and then asks by number.

use mlua::BString;

use super::records::Vector;
use crate::{
    input::names::{self, Buttons},
    script::{
        host::Host,
        vm::{arguments::Pointer, native::Natives},
    },
};

fn set(host: &Host, id: u32) -> Buttons {
    host.scratch.button_sets.get(id as usize).copied().unwrap_or_default()
}

/// Pads and players count from 1, and 0 is any.
fn pad(number: u32) -> Option<usize> {
    (number as usize).checked_sub(1)
}

pub fn register(natives: &mut Natives) {
    natives.function("button_names", |_, ()| names::button_names().collect::<Vec<_>>());
    natives.function("button_set", |host, list: BString| {
        let named: Option<Vec<Buttons>> =
            list.to_string().split('\n').filter(|name| !name.is_empty()).map(names::buttons).collect();
        let buttons = named?.into_iter().flat_map(Buttons::numbers).collect();
        let known = host.scratch.button_sets.iter().position(|known| *known == buttons);
        host.scratch.button_sets.extend(known.is_none().then_some(buttons));
        known.or(Some(host.scratch.button_sets.len() - 1))
    });
    natives.attempt("axis_number", |_, _, name: BString| {
        let (axis, pad) = names::axis(&name.to_string())?;
        Ok(axis + 8 * pad.map_or(0, |pad| pad + 1))
    });
    natives.ffi("is_down", |host: &mut Host, id: u32| host.state.controls.is_down(&set(host, id)));
    natives.ffi("is_pressed", |host: &mut Host, id: u32| host.state.controls.pressed.meets(&set(host, id)));
    natives.ffi("is_released", |host: &mut Host, id: u32| host.state.controls.released.meets(&set(host, id)));
    natives.ffi("is_repeated", |host: &mut Host, id: u32, delay: f64, period: f64| {
        let rate = host.state.config.rate;
        host.state.controls.repeats(&set(host, id), delay * rate, (period * rate).max(1.0))
    });
    natives.function("last_pressed", |host, ()| host.state.controls.last_pressed.and_then(names::name_of));
    natives.ffi("show_cursor", |host: &mut Host, is_shown: bool| host.state.shows_cursor = is_shown);
    natives.ffi("axis", |host: &mut Host, number: u32| host.state.controls.axis(number as usize % 8, pad(number / 8)));
    natives.ffi("direction", |host: &mut Host, out: Pointer<Vector>, player: u32| {
        out.put(host.state.controls.direction(pad(player)))
    });
    natives.ffi("stick", |host: &mut Host, out: Pointer<Vector>, is_right: bool, number: u32| {
        out.put(host.state.controls.stick(is_right, pad(number)));
    });
    natives.ffi("mouse", |host: &mut Host, out: Pointer<Vector>| out.put(host.state.controls.mouse));
    natives.ffi("wheel", |host: &mut Host| host.state.controls.wheel);
    natives.function("typed", |host, ()| host.state.controls.text.clone());
}
