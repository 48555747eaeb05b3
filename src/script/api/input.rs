//! Buttons, the mouse and sticks. The prelude looks each name up once, and then asks by number.

use mlua::BString;

use crate::{
    input::names::{self, Buttons},
    script::{
        Host,
        vm::native::{Natives, Out},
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
    natives.rare("button_names", |_, _, ()| Ok(names::button_names().collect::<Vec<_>>()));
    natives.rare("button_set", |host, _, list: BString| {
        let named: Option<Vec<Buttons>> =
            list.to_string().split('\n').filter(|name| !name.is_empty()).map(names::buttons).collect();
        let Some(buttons) = named.map(|named| named.into_iter().flat_map(Buttons::numbers).collect()) else {
            return Ok(None);
        };
        let known = host.scratch.button_sets.iter().position(|known| *known == buttons);
        host.scratch.button_sets.extend(known.is_none().then_some(buttons));
        Ok(known.or(Some(host.scratch.button_sets.len() - 1)))
    });
    natives.rare("axis_number", |_, _, name: BString| {
        names::axis(&name.to_string()).map(|(axis, pad)| axis + 8 * pad.map_or(0, |pad| pad + 1))
    });
    natives.hosted("is_down", |host: &mut Host, id: u32| host.state.controls.is_down(&set(host, id)));
    natives.hosted("is_pressed", |host: &mut Host, id: u32| host.state.controls.pressed.meets(&set(host, id)));
    natives.hosted("is_released", |host: &mut Host, id: u32| host.state.controls.released.meets(&set(host, id)));
    natives
        .hosted("axis", |host: &mut Host, number: u32| host.state.controls.axis(number as usize % 8, pad(number / 8)));
    natives.hosted("direction", |host: &mut Host, out: Out, player: u32| {
        out.put(host.state.controls.direction(pad(player)).to_array())
    });
    natives.hosted("stick", |host: &mut Host, out: Out, is_right: bool, number: u32| {
        out.put(host.state.controls.stick(is_right, pad(number)).to_array());
    });
    natives.hosted("mouse", |host: &mut Host, out: Out| out.put(host.state.controls.mouse.to_array()));
    natives.hosted("wheel", |host: &mut Host| host.state.controls.wheel);
    natives.rare("typed", |host, _, ()| Ok(host.state.controls.text.clone()));
}
