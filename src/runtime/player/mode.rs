//! Whether time is passing in a player, and in which direction.

use std::collections::VecDeque;

use crate::core::input::Input;

#[derive(Default)]
pub enum Mode {
    #[default]
    Playing,
    /// By F6 or F8.
    Paused,
    /// Paused at an earlier frame, with the input that had followed it.
    Rewound { future: VecDeque<Input> },
    /// F7 is held. The game itself has not gone back yet, and only the picture of `step` is shown.
    Rewinding { step: u64, previous: Box<Mode> },
}

impl Mode {
    pub fn is_paused(&self) -> bool {
        matches!(self, Mode::Paused | Mode::Rewound { .. })
    }

    pub fn rewinding_step(&self) -> Option<u64> {
        match *self {
            Mode::Rewinding { step, .. } => Some(step),
            _ => None,
        }
    }

    /// Goes back to the mode that there was before F7, if F7 is held.
    pub fn stop_rewinding(&mut self) {
        if let Mode::Rewinding { previous, .. } = self {
            *self = std::mem::take(previous);
        }
    }
}
