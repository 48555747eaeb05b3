//! Buttons, the mouse and sticks. Lua looks each name up once, and then asks by number.

use mlua::BString;

use super::records::{Finger, Vector};
use crate::{
    core::input::{
        Controls, Device, Typed,
        names::{self, Buttons},
    },
    script::{
        host::{Host, Natives},
        vm::arguments::{Choice, Pointer},
    },
};

/// A set of buttons that the script asks about.
fn set(host: &mut Host, id: u32) -> Buttons {
    let (buttons, most_likely) = host.scratch.button_sets.get(id as usize).copied().unwrap_or_default();
    if let Some(button) = most_likely {
        host.used_controls.buttons.set(button, true);
    }
    buttons
}

/// The controls, unless this frame's presses are hidden from the script.
fn with_presses(host: &Host) -> Option<&Controls> {
    Some(&host.state.controls).filter(|controls| !controls.hides_presses)
}

fn note_used_axes(host: &mut Host, axes: std::ops::Range<usize>, pad: Option<usize>) {
    for axis in axes {
        host.used_controls.axes |= 1 << ((pad.unwrap_or(0) * names::AXES.len() + axis) % 32);
    }
}

/// Pads and players count from 1, and 0 is any.
fn pad(number: u32) -> Option<usize> {
    (number as usize).checked_sub(1)
}

/// The key that the bot presses for a game that waits for any key.
const ANY_KEY_EXAMPLE: &str = "k";

impl Choice for Device {
    const NAME: &str = "Device";
    const OPTIONS: &[(&str, Device)] =
        &[("keyboard", Device::Keyboard), ("mouse", Device::Mouse), ("pad", Device::Pad), ("touch", Device::Touch)];
}

/// What has been typed, on a line each: a character after a `+`, or the name of a key that went down.
fn typed_in_order(host: &mut Host) -> String {
    host.used_controls.text = true;
    let line_of = |typed: &Typed| match *typed {
        Typed::Character(character) => format!("+{character}\n"),
        Typed::Key(button) => format!("{}\n", names::name_of(button).unwrap_or_default()),
    };
    with_presses(host).iter().flat_map(|controls| &controls.typed).map(line_of).collect()
}

pub fn register(natives: &mut Natives) {
    natives.choice::<Device>();
    natives.ffi("device", |host: &mut Host| host.state.controls.device as usize);
    natives.ffi("is_connected", |host: &mut Host, pad: u32| {
        host.state.controls.is_connected.get(pad as usize).is_some_and(|&is_connected| is_connected)
    });
    natives.ffi("touch", |host: &mut Host, out: Pointer<Finger>, index: u32| {
        host.used_controls.mouse = true;
        let Some(touch) = host.state.controls.touches.0.get(index as usize) else { return false };
        let [x, y] = touch.position.to_array();
        let is_pressed = touch.is_pressed.into();
        out.put(Finger { id: touch.id.into(), x, y, is_pressed, is_released: touch.is_released.into() });
        true
    });
    natives.function("typed_in_order", |host, ()| typed_in_order(host));
    natives.ffi("is_mouse_held", |host: &mut Host| host.state.controls.is_held(names::mouse_left()));
    natives.ffi("note_widgets", |host: &mut Host| host.used_controls.widgets = true);
    // The pause menu's key is not one for the bot to press.
    natives.ffi("is_pressed_unnoticed", |host: &mut Host, id: u32| {
        let buttons = host.scratch.button_sets.get(id as usize).map(|(buttons, _)| buttons);
        buttons.is_some_and(|buttons| host.state.controls.pressed.meets(buttons))
    });
    natives.function("button_names", |_, ()| names::button_names().collect::<Vec<_>>());
    natives.function("button_set", |host, list: BString| {
        let named: Option<Vec<Buttons>> =
            list.to_string().split('\n').filter(|name| !name.is_empty()).map(names::buttons).collect();
        let buttons = named?.into_iter().flat_map(Buttons::numbers).collect();
        let known = host.scratch.button_sets.iter().position(|(known, _)| *known == buttons);
        if known.is_none() {
            host.scratch.button_sets.push((buttons, Buttons::most_likely(buttons)));
        }
        known.or(Some(host.scratch.button_sets.len() - 1))
    });
    natives.fallible("axis_number", |_, _, name: BString| {
        let (axis, pad) = names::axis(&name.to_string())?;
        Ok(axis + 8 * pad.map_or(0, |pad| pad + 1))
    });
    natives.ffi("is_down", |host: &mut Host, id: u32| {
        let buttons = set(host, id);
        host.state.controls.is_down(&buttons)
    });
    natives.ffi("hide_presses", |host: &mut Host, is_on: bool| host.state.controls.hides_presses = is_on);
    natives.ffi("is_pressed", |host: &mut Host, id: u32| {
        let buttons = set(host, id);
        with_presses(host).is_some_and(|controls| controls.pressed.meets(&buttons))
    });
    natives.ffi("is_released", |host: &mut Host, id: u32| {
        let buttons = set(host, id);
        with_presses(host).is_some_and(|controls| controls.is_released(&buttons))
    });
    natives.ffi("is_repeated", |host: &mut Host, id: u32, delay: f64, period: f64| {
        let buttons = set(host, id);
        let rate = host.state.config.rate;
        with_presses(host).is_some_and(|controls| controls.repeats(&buttons, delay * rate, (period * rate).max(1.0)))
    });
    natives.function("last_pressed", |host, ()| {
        if let Some(any_key) = names::key(ANY_KEY_EXAMPLE) {
            host.used_controls.buttons.set(any_key, true);
        }
        with_presses(host)?.last_pressed.and_then(names::name_of)
    });
    natives.ffi("show_cursor", |host: &mut Host, is_shown: bool| host.state.shows_cursor = is_shown);
    natives.ffi("axis", |host: &mut Host, number: u32| {
        let axis = number as usize % 8;
        let pad = pad(number / 8);
        note_used_axes(host, axis..axis + 1, pad);
        host.state.controls.axis(axis, pad)
    });
    natives.ffi("direction", |host: &mut Host, out: Pointer<Vector>, player: u32| {
        for button in names::steering_examples(pad(player)) {
            host.used_controls.buttons.set(button, true);
        }
        out.put(host.state.controls.direction(pad(player)))
    });
    natives.ffi("stick", |host: &mut Host, out: Pointer<Vector>, is_right: bool, number: u32| {
        note_used_axes(host, if is_right { 2..4 } else { 0..2 }, pad(number));
        out.put(host.state.controls.stick(is_right, pad(number)));
    });
    natives.ffi("mouse", |host: &mut Host, out: Pointer<Vector>| {
        host.used_controls.mouse = true;
        out.put(host.state.controls.mouse)
    });
    natives.ffi("wheel", |host: &mut Host| {
        host.used_controls.wheel = true;
        with_presses(host).map_or(0.0, |controls| controls.wheel)
    });
    natives.function("typed", |host, ()| {
        host.used_controls.text = true;
        with_presses(host).map(|controls| controls.text()).unwrap_or_default()
    });
}
