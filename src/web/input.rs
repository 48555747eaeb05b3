//! The keys, the pointer, the fingers and the pads of a page.

use super::{
    host,
    runner::{Runner, with_page},
};
use crate::{
    core::input::{Device, Event, TOUCH_STICK, names, pads},
    runtime::player::Command,
    sharing::Seat,
};

fn send(events: impl IntoIterator<Item = Event>) {
    with_page(|page| {
        for event in events {
            match &mut page.runner {
                Runner::Solo(player) => player.handle(Command::Event(event), &mut page.speaker),
                Runner::Guest(guest) => guest.handle(event),
            }
        }
    });
}

/// The key or mouse button is the one that the host names.
#[unsafe(no_mangle)]
extern "C" fn carom_key(is_down: bool) {
    send(host::text("name").and_then(|name| names::key(&name)).map(|key| Event::Button(key, is_down)));
}

/// A control on the screen presses the key or the pad's button that the host names.
#[unsafe(no_mangle)]
extern "C" fn carom_touch_key(is_down: bool) {
    let button = host::text("name").and_then(|name| names::buttons(&name)?.numbers().next());
    send(button.map(|button| Event::Button(button, is_down)));
    carom_touch_device();
}

#[unsafe(no_mangle)]
extern "C" fn carom_touch_device() {
    send([Event::Device(Device::Touch)]);
}

#[unsafe(no_mangle)]
extern "C" fn carom_touch_stick(x: f64, y: f64) {
    if x.is_finite() && y.is_finite() {
        send([pads::axis(TOUCH_STICK, "left_x", x), pads::axis(TOUCH_STICK, "left_y", y)].concat());
    }
}

#[unsafe(no_mangle)]
extern "C" fn carom_touch(id: u32, x: i32, y: i32) {
    send([Event::Touch(id, x.into(), y.into())]);
}

#[unsafe(no_mangle)]
extern "C" fn carom_touch_end(id: u32) {
    send([Event::TouchEnd(id)]);
}

/// Gives the host a description of the controls that the game has use for.
#[unsafe(no_mangle)]
extern "C" fn carom_touch_controls() {
    with_page(|page| {
        let pad = match &page.runner {
            Runner::Solo(_) => None,
            Runner::Guest(guest) => match guest.seat() {
                Seat::Host => None,
                Seat::Pad(pad) => Some(pad + 1),
                Seat::Watch => return,
            },
        };
        if let Some(game) = page.runner.game() {
            host::send("reply", &game.inspector().touch_controls(pad), &[]);
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn carom_connect(pad: u8, is_connected: bool) {
    send([Event::Pad(pad, is_connected)]);
}

#[unsafe(no_mangle)]
extern "C" fn carom_text(code_point: u32) {
    send(char::from_u32(code_point).filter(|character| !character.is_control()).map(Event::Text));
}

#[unsafe(no_mangle)]
extern "C" fn carom_mouse(x: i32, y: i32) {
    send([Event::Mouse(x.into(), y.into())]);
}

#[unsafe(no_mangle)]
extern "C" fn carom_wheel(notches: f64) {
    send(notches.is_finite().then_some(Event::Wheel(notches)));
}

/// The button or axis is the one that the host names.
#[unsafe(no_mangle)]
extern "C" fn carom_pad(pad: usize, value: f64) {
    let Some(name) = host::text("name").filter(|_| pad < names::PADS && value.is_finite()) else { return };
    let is_axis = names::AXES.contains(&name.as_str());
    send(if is_axis { pads::axis(pad, &name, value) } else { pads::button(pad, &name, value > 0.5) });
}

/// Losing it releases everything.
#[unsafe(no_mangle)]
extern "C" fn carom_focus(has_focus: bool) {
    let command = if has_focus { Command::Event(Event::Focus(true)) } else { Command::FocusLost };
    with_page(|page| match &mut page.runner {
        Runner::Solo(player) => player.handle(command, &mut page.speaker),
        Runner::Guest(_) if has_focus => {}
        Runner::Guest(guest) => guest.release_all(),
    });
}

#[unsafe(no_mangle)]
extern "C" fn carom_fullscreen(is_on: bool) {
    send([Event::Fullscreen(is_on)]);
}
