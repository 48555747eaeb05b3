//! Random play, on the controls that a game asks about.
//!
//! The bot plays in styles. A style leaves some controls alone, taps some and holds others for long, since a fault that needs
//! one key kept up and another kept down is never met by a bot that treats all keys alike.

use super::sequence::Act;
use crate::core::{
    input::{Asked, Controls, names::Buttons},
    math::rng::Generator,
};

const LETTERS: &str = "aaeexzAQ  00159-.,é\"%";
/// The least and the most frames that a style lasts.
const STYLE_FRAMES: [f64; 2] = [20.0, 500.0];

#[derive(Clone, Copy, PartialEq)]
enum Control {
    Button(u8),
    Axis(u8),
    Mouse,
    Wheel,
    Text,
}

/// How a style uses a control: the chance in each frame that it starts, and for a button that it stops.
#[derive(Clone, Copy, Default)]
struct Habit {
    start: f64,
    stop: f64,
}

pub struct Hands {
    random: Generator,
    known: Asked,
    habits: Vec<(Control, Habit)>,
    frames_in_style: u64,
    /// For each button, how often a press was followed at once by the end of the game, which is slow to start again.
    endings: [u8; 256],
    last_pressed: Buttons,
}

/// A number between two, as likely to be of one magnitude as of another.
pub fn of_any_size(random: &mut Generator, [low, high]: [f64; 2]) -> f64 {
    libm::exp(random.between(libm::log(low), libm::log(high)))
}

impl Hands {
    pub fn new(seed: u32) -> Hands {
        let (known, habits, last_pressed) = Default::default();
        Hands { random: Generator::sfc32(seed), known, habits, frames_in_style: 0, endings: [0; _], last_pressed }
    }

    pub fn learn(&mut self, asked: Asked) {
        let buttons = asked.buttons.numbers().map(Control::Button);
        let axes = (0..32).filter(|axis| asked.axes >> axis & 1 == 1).map(Control::Axis);
        let others = [(asked.mouse, Control::Mouse), (asked.wheel, Control::Wheel), (asked.text, Control::Text)];
        if std::mem::replace(&mut self.known, asked) == asked {
            return;
        }
        for control in buttons.chain(axes).chain(others.into_iter().filter_map(|(is_asked, it)| is_asked.then_some(it)))
        {
            if self.habits.iter().all(|(known, _)| *known != control) {
                let habit = self.new_habit(control);
                self.habits.push((control, habit));
            }
        }
    }

    /// The names of the controls that it has learnt.
    pub fn names(&self) -> Vec<String> {
        let name = |(control, _): &(Control, Habit)| match *control {
            Control::Button(button) => crate::core::input::names::name_of(button).unwrap_or_default().into(),
            Control::Axis(axis) => crate::core::input::names::name_of_axis(axis),
            Control::Mouse => "the mouse".into(),
            Control::Wheel => "the wheel".into(),
            Control::Text => "typing".into(),
        };
        self.habits.iter().map(name).collect()
    }

    /// The game has just quit or restarted.
    pub fn note_ending(&mut self) {
        for button in self.last_pressed.numbers() {
            self.endings[usize::from(button)] = (self.endings[usize::from(button)] + 1).min(12);
        }
        self.frames_in_style = 0;
    }

    /// Sometimes keeps the style, as a player who goes on the same way.
    pub fn begin_attempt(&mut self) {
        self.frames_in_style = if self.random.float() < 0.2 { self.frames_in_style } else { 0 };
    }

    fn new_habit(&mut self, control: Control) -> Habit {
        let endings = if let Control::Button(button) = control { self.endings[usize::from(button)] } else { 0 };
        let is_used = self.random.float() < 0.7 / f64::from(1 + endings);
        let is_held = matches!(control, Control::Button(_)) && self.random.float() < 0.4;
        let [gaps, holds] = if is_held { [[1.5, 30.0], [20.0, 600.0]] } else { [[2.0, 90.0], [1.0, 25.0]] };
        let [start, stop] = [gaps, holds].map(|frames| 1.0 / of_any_size(&mut self.random, frames));
        if is_used { Habit { start, stop } } else { Habit { start: 0.0, stop: 0.3 } }
    }

    /// Mostly anywhere on the screen, and sometimes a small move, an edge, or just outside.
    fn new_place(&mut self, now: f64, side: usize) -> i32 {
        let side = side as f64;
        let kind = self.random.float();
        let place = match kind {
            ..0.7 => self.random.int(0.0, side - 1.0),
            ..0.94 => (now + self.random.int(-12.0, 12.0)).clamp(0.0, side - 1.0),
            _ => [0.0, side - 1.0, -3.0, side + 2.0][self.random.int(0.0, 3.0) as usize],
        };
        place as i32
    }

    /// What to do before the next frame. Presses come last, so that a test can say `tap`.
    pub fn acts(&mut self, controls: &Controls, (width, height): (usize, usize)) -> Vec<Act> {
        if self.frames_in_style == 0 {
            self.frames_in_style = of_any_size(&mut self.random, STYLE_FRAMES) as u64;
            for index in 0..self.habits.len() {
                self.habits[index].1 = self.new_habit(self.habits[index].0);
            }
        }
        self.frames_in_style -= 1;
        self.last_pressed = Buttons::default();
        let mut acts = Vec::new();
        for index in 0..self.habits.len() {
            let (control, habit) = self.habits[index];
            let is_held = matches!(control, Control::Button(button) if controls.is_held(button));
            if self.random.float() >= if is_held { habit.stop } else { habit.start } {
                continue;
            }
            let mut one_of = |count: usize| self.random.int(0.0, count as f64 - 1.0) as usize;
            acts.push(match control {
                Control::Button(button) if is_held => Act::Release(button),
                Control::Button(button) => {
                    self.last_pressed.set(button, true);
                    Act::Press(button)
                }
                Control::Axis(axis) => Act::Axis(axis, [-1.0, -0.5, 0.0, 0.0, 0.5, 1.0, 1.0, -1.0][one_of(8)]),
                Control::Wheel => Act::Wheel([-3, -1, 1, 3][one_of(4)]),
                Control::Text => Act::Type(LETTERS.chars().nth(one_of(LETTERS.chars().count())).unwrap_or('a')),
                Control::Mouse => {
                    Act::Mouse(self.new_place(controls.mouse.x, width), self.new_place(controls.mouse.y, height))
                }
            });
        }
        acts.sort_by_key(|act| matches!(act, Act::Press(_)));
        acts
    }
}
