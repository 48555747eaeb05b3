//! What the bot did, in the words of a test.

use std::collections::BTreeMap;

use crate::core::input::{Event, Input, names};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Act {
    Press(u8),
    Release(u8),
    Mouse(i32, i32),
    Wheel(i8),
    Type(char),
    Axis(u8, f64),
}

/// An act, with how many frames come before it.
pub type Timed = (u64, Act);

#[derive(Clone, Default, PartialEq, Debug)]
pub struct Play {
    /// In order.
    pub acts: Vec<Timed>,
    pub frames: u64,
}

/// The acts that come just before a frame, which has that many before it.
pub fn input_at(acts: &[Timed], frame: u64) -> Input {
    let mut input = Input::default();
    let first = acts.partition_point(|(at, _)| *at < frame);
    for (_, act) in acts[first..].iter().take_while(|(at, _)| *at == frame) {
        match *act {
            Act::Press(button) => input.add(Event::Button(button, true)),
            Act::Release(button) => input.add(Event::Button(button, false)),
            Act::Mouse(x, y) => input.add(Event::Mouse(x.into(), y.into())),
            Act::Wheel(notches) => input.add(Event::Wheel(notches.into())),
            Act::Type(letter) => input.add(Event::Text(letter)),
            Act::Axis(number, value) => {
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

impl Play {
    /// A press with its release counts as one.
    pub fn input_count(&self) -> usize {
        self.acts.iter().filter(|(_, act)| !matches!(act, Act::Release(_))).count()
    }

    pub fn cut_short(&mut self, frames: u64) {
        self.frames = frames;
        self.acts.retain(|(frame, _)| *frame < frames);
    }

    /// How many frames this play and another go through alike.
    pub fn frames_shared_with(&self, other: &Play) -> u64 {
        let alike = self.acts.iter().zip(&other.acts).take_while(|(own, others)| own == others).count();
        let next = |play: &Play| play.acts.get(alike).map_or(play.frames, |(frame, _)| *frame);
        next(self).min(next(other))
    }

    /// Without some frames. What was pressed, released or moved in them, and stayed so, is done at once in their place.
    pub fn without_frames(&self, frames: std::ops::Range<u64>) -> Play {
        let [first, last] =
            [frames.start, frames.end].map(|edge| self.acts.partition_point(|(frame, _)| *frame < edge));
        let mut lasting = BTreeMap::new();
        for &(_, act) in &self.acts[first..last] {
            match act {
                Act::Press(button) | Act::Release(button) => {
                    if lasting.remove(&(0, button)).is_none() {
                        lasting.insert((0, button), act);
                    }
                }
                Act::Mouse(..) => _ = lasting.insert((1, 0), act),
                Act::Axis(axis, _) => _ = lasting.insert((2, axis), act),
                Act::Wheel(_) | Act::Type(_) => {}
            }
        }
        let count = frames.end - frames.start;
        let lasting = lasting.into_values().map(|act| (frames.start, act));
        let later = self.acts[last..].iter().map(|&(frame, act)| (frame - count, act));
        let mut play =
            Play { acts: self.acts[..first].iter().copied().chain(lasting).chain(later).collect(), frames: 0 };
        play.cut_short(self.frames - count);
        play
    }

    /// As calls on `game`.
    pub fn to_lua(&self) -> Vec<String> {
        let name = |button: u8| quoted(names::name_of(button).unwrap_or_default());
        let mut lines = Vec::new();
        let mut stepped = 0;
        let mut acts = self.acts.clone();
        let step = |frames: u64| if frames == 1 { "game:step()".into() } else { format!("game:step({frames})") };
        let mut index = 0;
        while let Some(&(frame, act)) = acts.get(index) {
            lines.extend((frame > stepped).then(|| step(frame - stepped)));
            stepped = frame;
            index += 1;
            let is_last_of_frame = acts.get(index).is_none_or(|(next, _)| *next > frame);
            lines.push(match act {
                Act::Press(button) => {
                    let is_its = |(_, later): &Timed| [Act::Press(button), Act::Release(button)].contains(later);
                    let next = acts[index..].iter().position(is_its).map(|offset| index + offset);
                    let release = next.filter(|&at| acts[at] == (frame + 1, Act::Release(button)));
                    if is_last_of_frame && (release.is_some() || frame + 1 == self.frames) {
                        release.map(|at| acts.remove(at));
                        stepped += 1;
                        format!("game:tap({})", name(button))
                    } else {
                        format!("game:press({})", name(button))
                    }
                }
                Act::Release(button) => format!("game:release({})", name(button)),
                Act::Mouse(x, y) => format!("game:mouse({x}, {y})"),
                Act::Wheel(notches) => format!("game:wheel({notches})"),
                Act::Type(letter) => format!("game:type({})", quoted(&letter.to_string())),
                Act::Axis(axis, value) => format!("game:axis({}, {value})", quoted(&names::name_of_axis(axis))),
            });
        }
        lines.extend((self.frames > stepped).then(|| step(self.frames - stepped)));
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::{Act::*, *};

    #[test]
    fn a_play_is_written_with_taps_and_cut_with_its_holds_kept() {
        let acts = vec![(2, Press(0)), (3, Release(0)), (3, Press(1)), (9, Type('"')), (9, Release(1)), (11, Press(2))];
        let play = Play { acts, frames: 12 };
        let lua = |play: &Play| play.to_lua().join(" ").replace("game:", "");
        assert_eq!(lua(&play), r#"step(2) tap("a") press("b") step(6) type("\"") release("b") step(2) tap("c")"#);
        assert_eq!(lua(&play.without_frames(1..8)), r#"step() tap("b") type("\"") step(2) tap("c")"#);
        assert_eq!(play.frames_shared_with(&play.without_frames(5..6)), 8);
    }
}
