//! Buttons, the mouse and pads as a game sees them, driven by events alone. Knows no device.

pub mod names;

use glam::DVec2;
use names::{AXES, Buttons, PADS};

/// Sticks rest anywhere within this much of the middle.
const DEAD_ZONE: f64 = 0.2;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Event {
    /// By its number in `names`, which recordings keep.
    Button(u8, bool),
    Mouse(f64, f64),
    Wheel(f64),
    Text(char),
    /// By pad and then by axis.
    Axis(u8, f64),
}

/// What the player did since the frame before. Buttons stay held until they are released.
#[derive(Clone, Default, Debug)]
pub struct Input {
    pub(crate) events: Vec<Event>,
}

#[derive(Clone, Default)]
pub struct Controls {
    held: Buttons,
    pub pressed: Buttons,
    pub released: Buttons,
    pub mouse: DVec2,
    pub wheel: f64,
    pub text: String,
    axes: [[f64; AXES.len()]; PADS],
}

impl Controls {
    pub fn begin_frame(&mut self, events: &[Event]) {
        (self.pressed, self.released, self.wheel) = Default::default();
        self.text.clear();
        for &event in events {
            match event {
                Event::Button(button, down) if self.held.has(button) != down => {
                    self.held.set(button, down);
                    if down { self.pressed.set(button, true) } else { self.released.set(button, true) }
                }
                Event::Button(..) => {}
                Event::Mouse(x, y) => self.mouse = DVec2::new(x, y),
                Event::Wheel(notches) => self.wheel += notches,
                Event::Text(character) => self.text.push(character),
                Event::Axis(axis, value) => {
                    if let Some(held) = self.axes.as_flattened_mut().get_mut(usize::from(axis)) {
                        *held = value.clamp(-1.0, 1.0);
                    }
                }
            }
        }
    }

    /// Held, or tapped within this frame.
    pub fn is_down(&self, buttons: &Buttons) -> bool {
        self.held.meets(buttons) || self.pressed.meets(buttons)
    }

    /// The events that let go of everything.
    pub fn releases(&self) -> Vec<Event> {
        let buttons = self.held.numbers().map(|button| Event::Button(button, false));
        let tilted = (0..).zip(self.axes.as_flattened()).filter(|(_, value)| **value != 0.0);
        buttons.chain(tilted.map(|(axis, _)| Event::Axis(axis, 0.0))).collect()
    }

    /// The events that bring other controls, with nothing held, to where these are.
    pub fn holds(&self) -> Vec<Event> {
        let buttons = self.held.numbers().map(|button| Event::Button(button, true));
        let tilted = (0..).zip(self.axes.as_flattened()).filter(|(_, value)| **value != 0.0);
        let mouse = Event::Mouse(self.mouse.x, self.mouse.y);
        buttons.chain(tilted.map(|(axis, &value)| Event::Axis(axis, value))).chain([mouse]).collect()
    }

    fn pads(&self, pad: Option<usize>) -> impl Iterator<Item = &[f64; AXES.len()]> {
        self.axes.iter().enumerate().filter(move |(index, _)| pad.is_none_or(|pad| pad == *index)).map(|(_, axes)| axes)
    }

    /// Of one pad, or of the one pushed farthest. A stick in its dead zone reads zero.
    pub fn axis(&self, axis: usize, pad: Option<usize>) -> f64 {
        let is_resting = |axes: &[f64]| axis < 4 && DVec2::from_slice(&axes[axis & 2..]).length() <= DEAD_ZONE;
        let values = self.pads(pad).filter(|axes| !is_resting(&axes[..])).filter_map(|axes| axes.get(axis));
        values.fold(0.0, |best: f64, &value| if value.abs() > best.abs() { value } else { best })
    }

    /// Rises from zero at the dead zone's edge to a length of 1.
    pub fn stick(&self, is_right: bool, pad: Option<usize>) -> DVec2 {
        let sticks = self.pads(pad).map(|axes| DVec2::from_slice(&axes[2 * usize::from(is_right)..]));
        let stick = sticks.fold(DVec2::ZERO, |best, stick| if stick.length() > best.length() { stick } else { best });
        stick.normalize_or_zero() * ((stick.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0) + 0.0
    }

    /// `player` counts from 0; `None` is anyone.
    pub fn direction(&self, player: Option<usize>) -> DVec2 {
        let [left, right, up, down] = names::steering(player).map(|buttons| f64::from(self.is_down(&buttons)));
        (DVec2::new(right - left, down - up) + self.stick(false, player)).clamp_length_max(1.0)
    }
}
