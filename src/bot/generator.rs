//! Generates random input for the controls that a game asks about.
//!
//! This is swarm testing: the bot plays in styles, each of which ignores some controls, taps some and holds others. A
//! bot that treats all keys alike never meets a bug that needs one key held and another left alone.

use std::collections::VecDeque;

use glam::DVec2;

use super::sequence::Action;
use crate::core::{
    input::{
        UsedControls,
        names::{self, Buttons},
    },
    math::rng::Generator,
};
use crate::runtime::Game;

const LETTERS: &str = "aaeexzAQ  00159-.,é\"%";
/// The least and the most frames that a style lasts.
const STYLE_FRAMES: [f64; 2] = [20.0, 500.0];
/// The chance that a new attempt keeps the style of the last one.
const KEEP_STYLE_CHANCE: f64 = 0.2;
/// The chances that a style uses a control at all, and that it holds a button rather than tapping it.
const USE_CHANCE: f64 = 0.7;
const HOLD_CHANCE: f64 = 0.4;
/// The ranges of the mean frames between presses, and of the mean frames that a press lasts.
const HOLDING_FRAMES: [[f64; 2]; 2] = [[1.5, 30.0], [20.0, 600.0]];
const TAPPING_FRAMES: [[f64; 2]; 2] = [[2.0, 90.0], [1.0, 25.0]];
/// A control that a style does not use is soon released.
const UNUSED: Rate = Rate { start: 0.0, stop: 0.3 };
/// A button that ends the game is pressed more rarely, but never less than this many times as rarely.
const MAX_ENDINGS: u8 = 12;

#[derive(Clone, Copy, PartialEq)]
enum Control {
    Button(u8),
    Axis(u8),
    Mouse,
    Wheel,
    Text,
    /// Clicks, drags and typing that are aimed at the widgets of `carom.ui`.
    Widgets,
}

/// How a style uses a control: the chance in each frame that it starts, and for a button that it stops.
#[derive(Clone, Copy, Default)]
struct Rate {
    start: f64,
    stop: f64,
}

pub struct InputGenerator {
    random: Generator,
    known: UsedControls,
    rates: Vec<(Control, Rate)>,
    frames_in_style: u64,
    /// For each button, how often a press was followed at once by the end of the game, which is slow to start again.
    endings: [u8; 256],
    last_pressed: Buttons,
    /// The rest of a click or a drag on a widget: an action for each frame.
    gesture: VecDeque<Action>,
}

/// A number between two, as likely to be of one magnitude as of another.
pub fn log_uniform(random: &mut Generator, [low, high]: [f64; 2]) -> f64 {
    libm::exp(random.between(libm::log(low), libm::log(high)))
}

impl InputGenerator {
    pub fn new(seed: u32) -> InputGenerator {
        InputGenerator {
            random: Generator::sfc32(seed),
            known: UsedControls::default(),
            rates: Vec::new(),
            frames_in_style: 0,
            endings: [0; _],
            last_pressed: Buttons::default(),
            gesture: VecDeque::new(),
        }
    }

    pub fn learn(&mut self, used_controls: UsedControls) {
        let buttons = used_controls.buttons.numbers().map(Control::Button);
        let axes = (0..32).filter(|axis| used_controls.axes >> axis & 1 == 1).map(Control::Axis);
        let others = [
            (used_controls.mouse, Control::Mouse),
            (used_controls.wheel, Control::Wheel),
            (used_controls.text, Control::Text),
            (used_controls.widgets, Control::Widgets),
        ];
        if self.known == used_controls {
            return;
        }
        self.known = used_controls;
        for control in buttons.chain(axes).chain(others.into_iter().filter_map(|(is_asked, it)| is_asked.then_some(it)))
        {
            if self.rates.iter().all(|(known, _)| *known != control) {
                let rate = self.new_rate(control);
                self.rates.push((control, rate));
            }
        }
    }

    /// The names of the controls that it has learnt.
    pub fn names(&self) -> Vec<String> {
        let name = |(control, _): &(Control, Rate)| match *control {
            Control::Button(button) => names::name_of(button).unwrap_or_default().into(),
            Control::Axis(axis) => names::name_of_axis(axis),
            Control::Mouse => "the mouse".into(),
            Control::Wheel => "the wheel".into(),
            Control::Text => "typing".into(),
            Control::Widgets => "the widgets".into(),
        };
        self.rates.iter().map(name).collect()
    }

    /// The game has just quit or restarted.
    pub fn note_ending(&mut self) {
        for button in self.last_pressed.numbers() {
            self.endings[usize::from(button)] = (self.endings[usize::from(button)] + 1).min(MAX_ENDINGS);
        }
        self.frames_in_style = 0;
    }

    /// Sometimes keeps the style, as a player who goes on the same way.
    pub fn begin_attempt(&mut self) {
        self.gesture.clear();
        if self.random.float() >= KEEP_STYLE_CHANCE {
            self.frames_in_style = 0;
        }
    }

    fn new_rate(&mut self, control: Control) -> Rate {
        let endings = if let Control::Button(button) = control { self.endings[usize::from(button)] } else { 0 };
        let is_used = self.random.float() < USE_CHANCE / f64::from(1 + endings);
        let is_held = matches!(control, Control::Button(_)) && self.random.float() < HOLD_CHANCE;
        let [gaps, holds] = if is_held { HOLDING_FRAMES } else { TAPPING_FRAMES };
        let [start, stop] = [gaps, holds].map(|frames| 1.0 / log_uniform(&mut self.random, frames));
        if is_used { Rate { start, stop } } else { UNUSED }
    }

    /// Mostly anywhere on the screen, and sometimes a small move, an edge, or just outside.
    fn new_coordinate(&mut self, now: f64, side: usize) -> i32 {
        let side = side as f64;
        let kind = self.random.float();
        let coordinate = match kind {
            ..0.7 => self.random.int(0.0, side - 1.0),
            ..0.94 => (now + self.random.int(-12.0, 12.0)).clamp(0.0, side - 1.0),
            _ => [0.0, side - 1.0, -3.0, side + 2.0][self.random.int(0.0, 3.0) as usize],
        };
        coordinate as i32
    }

    /// Plans a click on a widget, which typing may follow, or a drag from one to another.
    fn begin_gesture(&mut self, widgets: &[(String, DVec2)]) {
        const DRAG_CHANCE: f64 = 0.4;
        const MAX_LETTERS: f64 = 4.0;
        if widgets.is_empty() {
            return;
        }
        let mut move_to_widget = || {
            let (_, center) = widgets[self.random.int(0.0, widgets.len() as f64 - 1.0) as usize];
            Action::Mouse(center.x as i32, center.y as i32)
        };
        let [from, to] = [move_to_widget(), move_to_widget()];
        let button = names::mouse_left();
        self.gesture.extend([from, Action::Press(button)]);
        if self.random.float() < DRAG_CHANCE {
            self.gesture.push_back(to);
        }
        self.gesture.push_back(Action::Release(button));
        if self.known.text {
            for _ in 0..self.random.int(0.0, MAX_LETTERS) as usize {
                let letter = self.new_letter();
                self.gesture.push_back(letter);
            }
        }
    }

    fn new_letter(&mut self) -> Action {
        let index = self.random.int(0.0, LETTERS.chars().count() as f64 - 1.0) as usize;
        Action::Type(LETTERS.chars().nth(index).unwrap_or('a'))
    }

    /// What to do before the next frame. Presses come last, so that a test can say `tap`.
    pub fn actions(&mut self, game: &Game) -> Vec<Action> {
        if let Some(action) = self.gesture.pop_front() {
            return vec![action];
        }
        let controls = game.controls().clone();
        let (width, height) = game.size();
        if self.frames_in_style == 0 {
            self.frames_in_style = log_uniform(&mut self.random, STYLE_FRAMES) as u64;
            for index in 0..self.rates.len() {
                self.rates[index].1 = self.new_rate(self.rates[index].0);
            }
        }
        self.frames_in_style -= 1;
        self.last_pressed = Buttons::default();
        let mut actions = Vec::new();
        for index in 0..self.rates.len() {
            let (control, rate) = self.rates[index];
            let is_held = matches!(control, Control::Button(button) if controls.is_held(button));
            if self.random.float() >= if is_held { rate.stop } else { rate.start } {
                continue;
            }
            let mut one_of = |count: usize| self.random.int(0.0, count as f64 - 1.0) as usize;
            actions.push(match control {
                Control::Button(button) if is_held => Action::Release(button),
                Control::Button(button) => {
                    self.last_pressed.set(button, true);
                    Action::Press(button)
                }
                Control::Axis(axis) => Action::Axis(axis, [-1.0, -0.5, 0.0, 0.0, 0.5, 1.0, 1.0, -1.0][one_of(8)]),
                Control::Wheel => Action::Wheel([-3, -1, 1, 3][one_of(4)]),
                Control::Text => self.new_letter(),
                Control::Widgets => {
                    if !controls.is_held(names::mouse_left()) {
                        self.begin_gesture(&game.inspector().widgets());
                    }
                    continue;
                }
                Control::Mouse => Action::Mouse(
                    self.new_coordinate(controls.mouse.x, width),
                    self.new_coordinate(controls.mouse.y, height),
                ),
            });
        }
        actions.sort_by_key(|action| matches!(action, Action::Press(_)));
        actions
    }
}
