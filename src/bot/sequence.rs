//! An input sequence: the bot's actions with their frames. It can be cut, replayed, and written out as a test.

use std::collections::BTreeMap;

use crate::core::input::{Event, Input, names};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Action {
    Press(u8),
    Release(u8),
    Mouse(i32, i32),
    Wheel(i8),
    Type(char),
    Axis(u8, f64),
}

/// An action, with how many frames come before it.
pub type TimedAction = (u64, Action);

#[derive(Clone, Default, PartialEq, Debug)]
pub struct InputSequence {
    /// In order.
    pub actions: Vec<TimedAction>,
    pub frames: u64,
}

/// The actions that come just before a frame, which has that many before it.
pub fn input_at(actions: &[TimedAction], frame: u64) -> Input {
    let mut input = Input::default();
    let first = actions.partition_point(|(at, _)| *at < frame);
    for (_, action) in actions[first..].iter().take_while(|(at, _)| *at == frame) {
        match *action {
            Action::Press(button) => input.add(Event::Button(button, true)),
            Action::Release(button) => input.add(Event::Button(button, false)),
            Action::Mouse(x, y) => input.add(Event::Mouse(x.into(), y.into())),
            Action::Wheel(notches) => input.add(Event::Wheel(notches.into())),
            Action::Type(letter) => input.add(Event::Text(letter)),
            Action::Axis(number, value) => {
                let pad = usize::from(number) / names::AXES.len();
                let axis = usize::from(number) % names::AXES.len();
                for event in Event::of_axis(pad, axis, value) {
                    input.add(event);
                }
            }
        }
    }
    input
}

/// A text as a Lua string.
pub fn quoted(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_ascii_control() => format!("\\{:03}", u32::from(letter)),
        _ => letter.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

impl InputSequence {
    /// A press with its release counts as one.
    pub fn input_count(&self) -> usize {
        self.actions.iter().filter(|(_, action)| !matches!(action, Action::Release(_))).count()
    }

    pub fn truncate(&mut self, frames: u64) {
        self.frames = frames;
        self.actions.retain(|(frame, _)| *frame < frames);
    }

    /// How many frames this sequence and another go through alike.
    pub fn frames_shared_with(&self, other: &InputSequence) -> u64 {
        let alike = self.actions.iter().zip(&other.actions).take_while(|(own, others)| own == others).count();
        let next = |sequence: &InputSequence| sequence.actions.get(alike).map_or(sequence.frames, |(frame, _)| *frame);
        next(self).min(next(other))
    }

    /// Without some frames. What was pressed, released or moved in them, and stayed so, is done at once in their place.
    pub fn without_frames(&self, frames: std::ops::Range<u64>) -> InputSequence {
        let [first, last] =
            [frames.start, frames.end].map(|edge| self.actions.partition_point(|(frame, _)| *frame < edge));
        let mut still_in_effect = BTreeMap::new();
        for &(_, action) in &self.actions[first..last] {
            match action {
                Action::Press(button) | Action::Release(button) => {
                    if still_in_effect.remove(&(0, button)).is_none() {
                        still_in_effect.insert((0, button), action);
                    }
                }
                Action::Mouse(..) => _ = still_in_effect.insert((1, 0), action),
                Action::Axis(axis, _) => _ = still_in_effect.insert((2, axis), action),
                Action::Wheel(_) | Action::Type(_) => {}
            }
        }
        let count = frames.end - frames.start;
        let still_in_effect = still_in_effect.into_values().map(|action| (frames.start, action));
        let later = self.actions[last..].iter().map(|&(frame, action)| (frame - count, action));
        let mut sequence = InputSequence {
            actions: self.actions[..first].iter().copied().chain(still_in_effect).chain(later).collect(),
            frames: 0,
        };
        sequence.truncate(self.frames - count);
        sequence
    }

    /// As calls on `game`.
    pub fn to_lua(&self) -> Vec<String> {
        let name = |button: u8| quoted(names::name_of(button).unwrap_or_default());
        let mut lines = Vec::new();
        let mut stepped = 0;
        let mut actions = self.actions.clone();
        let step = |frames: u64| if frames == 1 { "game:step()".into() } else { format!("game:step({frames})") };
        let mut index = 0;
        while let Some(&(frame, action)) = actions.get(index) {
            if frame > stepped {
                lines.push(step(frame - stepped));
            }
            stepped = frame;
            index += 1;
            let is_last_of_frame = actions.get(index).is_none_or(|(next, _)| *next > frame);
            lines.push(match action {
                Action::Press(button) => {
                    let is_its =
                        |(_, later): &TimedAction| [Action::Press(button), Action::Release(button)].contains(later);
                    let next = actions[index..].iter().position(is_its).map(|offset| index + offset);
                    let release = next.filter(|&at| actions[at] == (frame + 1, Action::Release(button)));
                    if is_last_of_frame && (release.is_some() || frame + 1 == self.frames) {
                        if let Some(at) = release {
                            actions.remove(at);
                        }
                        stepped += 1;
                        format!("game:tap({})", name(button))
                    } else {
                        format!("game:press({})", name(button))
                    }
                }
                Action::Release(button) => format!("game:release({})", name(button)),
                Action::Mouse(x, y) => format!("game:mouse({x}, {y})"),
                Action::Wheel(notches) => format!("game:wheel({notches})"),
                Action::Type(letter) => format!("game:type({})", quoted(&letter.to_string())),
                Action::Axis(axis, value) => format!("game:axis({}, {value})", quoted(&names::name_of_axis(axis))),
            });
        }
        if self.frames > stepped {
            lines.push(step(self.frames - stepped));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::{Action::*, *};

    #[test]
    fn a_sequence_is_written_with_taps_and_cut_with_its_holds_kept() {
        let actions =
            vec![(2, Press(0)), (3, Release(0)), (3, Press(1)), (9, Type('"')), (9, Release(1)), (11, Press(2))];
        let sequence = InputSequence { actions, frames: 12 };
        let lua = |sequence: &InputSequence| sequence.to_lua().join(" ").replace("game:", "");
        assert_eq!(lua(&sequence), r#"step(2) tap("a") press("b") step(6) type("\"") release("b") step(2) tap("c")"#);
        assert_eq!(lua(&sequence.without_frames(1..8)), r#"step() tap("b") type("\"") step(2) tap("c")"#);
        assert_eq!(sequence.frames_shared_with(&sequence.without_frames(5..6)), 8);
    }
}
