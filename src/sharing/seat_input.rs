//! Turns what a guest does with its own devices into the events of its seat. For a pad's seat, keys, touch controls and
//! any real pad all work that one pad.

use super::seat::Seat;
use crate::core::input::{
    Controls, Event,
    names::{self, AXES, PAD_BUTTONS, PADS},
};

/// The keys for each of a pad's buttons.
const KEYS: [(&str, &str); 12] = [
    ("left", "left a"),
    ("right", "right d"),
    ("up", "up w"),
    ("down", "down s"),
    ("a", "space z"),
    ("b", "x"),
    ("x", "c"),
    ("y", "v"),
    ("left_shoulder", "q"),
    ("right_shoulder", "e"),
    ("start", "enter escape"),
    ("back", "backspace"),
];

pub struct SeatInput {
    pub seat: Seat,
    devices: Controls,
    /// What the seat is holding.
    held: Controls,
}

impl SeatInput {
    pub fn new(seat: Seat) -> SeatInput {
        SeatInput { seat, devices: Controls::default(), held: Controls::default() }
    }

    pub fn translate(&mut self, event: Event) -> Vec<Event> {
        self.devices.begin_frame(&[event]);
        let mut events = match self.seat {
            Seat::Pad(pad) => self.held.events_toward(&self.pad_state(pad)),
            _ => vec![event],
        };
        events.retain(|&event| self.seat.allows(event));
        self.held.begin_frame(&events);
        events
    }

    /// The events of the guest's own devices that let go of everything.
    pub fn releases(&self) -> Vec<Event> {
        self.devices.releases()
    }

    /// The events that tell a host what the seat is holding.
    pub fn holds(&self) -> Vec<Event> {
        let mut events = Controls::default().events_toward(&self.held);
        events.retain(|&event| self.seat.allows(event));
        events
    }

    fn is_key_held_for(&self, button: &str) -> bool {
        let keys = KEYS.iter().filter(|(name, _)| *name == button).flat_map(|(_, keys)| keys.split(' '));
        keys.filter_map(names::key).any(|key| self.devices.is_held(key))
    }

    /// The keys for the directions also tilt the left stick, since a game may read either.
    fn pad_state(&self, pad: usize) -> Controls {
        let mut events = Vec::new();
        for name in PAD_BUTTONS {
            let mut on_real_pads = (0..PADS).filter_map(|real| names::pad_button(real, name));
            let is_held = self.is_key_held_for(name) || on_real_pads.any(|button| self.devices.is_held(button));
            events.extend(names::pad_button(pad, name).map(|button| Event::Button(button, is_held)));
        }
        let tilt = |minus, plus| f64::from(self.is_key_held_for(plus)) - f64::from(self.is_key_held_for(minus));
        let key_tilts = [tilt("left", "right"), tilt("up", "down")];
        for axis in 0..AXES.len() {
            let value = (self.devices.axis(axis, None) + key_tilts.get(axis).unwrap_or(&0.0)).clamp(-1.0, 1.0);
            events.push(Event::Axis((pad * AXES.len() + axis) as u8, value));
        }
        let mut state = Controls::default();
        state.begin_frame(&events);
        state
    }
}
