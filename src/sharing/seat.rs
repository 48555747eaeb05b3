//! A guest's place in the game, which decides what input it may send.

use crate::core::input::{
    Event, TOUCH_STICK,
    names::{self, AXES, PADS},
};

/// No honest pointer is further from the picture than this many pixels.
const MAX_COORDINATE: f64 = 32_768.0;
const MAX_WHEEL_NOTCHES: f64 = 100.0;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Seat {
    /// The host's own keyboard, mouse and touch screen. Any number of guests may share it.
    Host,
    /// Counted from 0.
    Pad(usize),
    Watch,
}

impl Seat {
    /// As a link's query has it.
    pub fn name(self) -> String {
        match self {
            Seat::Host => "host".into(),
            Seat::Pad(pad) => (pad + 1).to_string(),
            Seat::Watch => "watch".into(),
        }
    }

    pub fn named(name: &str) -> Option<Seat> {
        (0..PADS).map(Seat::Pad).chain([Seat::Host, Seat::Watch]).find(|seat| seat.name() == name)
    }

    pub fn allows(self, event: Event) -> bool {
        let pad_of_axis = |axis: u8| usize::from(axis) / AXES.len();
        match (self, event) {
            (_, Event::Button(button, _)) if names::name_of(button).is_none() => false,
            (_, Event::Axis(_, value)) if value.abs() > 1.0 => false,
            (Seat::Pad(pad), Event::Button(button, _)) => names::pad_of(button) == Some(pad),
            (Seat::Pad(pad), Event::Axis(axis, _)) => pad_of_axis(axis) == pad,
            (Seat::Host, Event::Button(button, _)) => names::pad_of(button).is_none(),
            (Seat::Host, Event::Axis(axis, _)) => pad_of_axis(axis) == TOUCH_STICK,
            (Seat::Host, Event::Mouse(x, y) | Event::Touch(_, x, y)) => x.abs().max(y.abs()) <= MAX_COORDINATE,
            (Seat::Host, Event::Wheel(notches)) => notches.abs() <= MAX_WHEEL_NOTCHES,
            (Seat::Host, Event::Text(character)) => !character.is_control(),
            (Seat::Host, Event::TouchEnd(_) | Event::Device(_)) => true,
            _ => false,
        }
    }
}
