//! The events of a pad, whatever it is read through.

use super::{
    Event,
    names::{self, AXES, PAD_BUTTONS},
};

pub fn button(pad: usize, name: &str, is_down: bool) -> Vec<Event> {
    names::pad_button(pad, name).map(|button| Event::Button(button, is_down)).into_iter().collect()
}

/// The events for an axis, in steps of 1/256 so that a trembling stick does not fill a recording.
pub fn axis(pad: usize, name: &str, value: f64) -> Vec<Event> {
    let index = AXES.iter().position(|axis| *axis == name);
    index.into_iter().flat_map(|axis| Event::of_axis(pad, axis, (value * 256.0).round() / 256.0 + 0.0)).collect()
}

pub fn unplugged(pad: usize) -> Vec<Event> {
    let buttons = PAD_BUTTONS.iter().flat_map(|name| button(pad, name, false));
    buttons.chain(AXES.iter().flat_map(|name| axis(pad, name, 0.0))).chain([Event::Pad(pad as u8, false)]).collect()
}
