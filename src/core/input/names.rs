//! The names of buttons and axes. Recordings store their numbers, so these lists only ever grow at the end.

use std::sync::LazyLock;

use crate::core::util::suggest::did_you_mean;

pub const PADS: usize = 4;

/// Numbered from 0.
pub const KEYS: &str = "a b c d e f g h i j k l m n o p q r s t u v w x y z 0 1 2 3 4 5 6 7 8 9 left right up down \
    space enter escape tab backspace delete insert home end pageup pagedown left_shift right_shift left_ctrl right_ctrl \
    left_alt right_alt left_super right_super capslock numlock scrolllock pause menu apostrophe backquote backslash \
    comma equal left_bracket minus period right_bracket semicolon slash f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14 \
    f15 numpad_0 numpad_1 numpad_2 numpad_3 numpad_4 numpad_5 numpad_6 numpad_7 numpad_8 numpad_9 numpad_dot \
    numpad_slash numpad_asterisk numpad_minus numpad_plus numpad_enter mouse_left mouse_right mouse_middle";

/// Numbered from `FIRST_PAD_BUTTON`, with `PAD_STRIDE` numbers set aside for each pad.
pub const PAD_BUTTONS: [&str; 17] = [
    "a",
    "b",
    "x",
    "y",
    "up",
    "down",
    "left",
    "right",
    "start",
    "back",
    "guide",
    "left_shoulder",
    "right_shoulder",
    "left_stick",
    "right_stick",
    "left_trigger",
    "right_trigger",
];
const FIRST_PAD_BUTTON: usize = 160;
const PAD_STRIDE: usize = 24;

pub const AXES: [&str; 6] = ["left_x", "left_y", "right_x", "right_y", "left_trigger", "right_trigger"];

const ALIASES: [(&str, &str); 22] = [
    ("shift", "left_shift right_shift"),
    ("ctrl", "left_ctrl right_ctrl"),
    ("alt", "left_alt right_alt"),
    ("super", "left_super right_super"),
    ("lshift", "left_shift"),
    ("rshift", "right_shift"),
    ("lctrl", "left_ctrl"),
    ("rctrl", "right_ctrl"),
    ("lalt", "left_alt"),
    ("ralt", "right_alt"),
    ("return", "enter"),
    ("'", "apostrophe"),
    ("`", "backquote"),
    ("\\", "backslash"),
    (",", "comma"),
    ("=", "equal"),
    ("[", "left_bracket"),
    ("]", "right_bracket"),
    ("-", "minus"),
    (".", "period"),
    (";", "semicolon"),
    ("/", "slash"),
];

#[derive(Debug, thiserror::Error)]
#[error("no {kind} is named {name:?}{suggestion}")]
pub struct UnknownName {
    kind: &'static str,
    name: String,
    suggestion: String,
}

impl UnknownName {
    pub fn button(name: &str) -> UnknownName {
        UnknownName { kind: "key or button", name: name.into(), suggestion: did_you_mean(name, button_names()) }
    }
}

/// A set of button numbers.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Buttons([u64; 4]);

impl Buttons {
    pub fn has(&self, button: u8) -> bool {
        self.0[usize::from(button / 64)] >> (button % 64) & 1 == 1
    }

    pub fn set(&mut self, button: u8, on: bool) {
        let word = &mut self.0[usize::from(button / 64)];
        *word = *word & !(1 << (button % 64)) | u64::from(on) << (button % 64);
    }

    pub fn meets(&self, other: &Buttons) -> bool {
        self.0.iter().zip(other.0).any(|(a, b)| a & b != 0)
    }

    /// The one of them that a person would most likely press.
    pub fn most_likely(self) -> Option<u8> {
        let common = ["space", "enter", "left", "right", "up", "down"].into_iter().filter_map(key);
        common.filter(|&button| self.has(button)).chain(self.numbers()).next()
    }

    pub fn numbers(self) -> impl Iterator<Item = u8> {
        (0..=u8::MAX).filter(move |&button| self.has(button))
    }
}

impl FromIterator<u8> for Buttons {
    fn from_iter<Numbers: IntoIterator<Item = u8>>(numbers: Numbers) -> Buttons {
        let mut buttons = Buttons::default();
        for button in numbers {
            buttons.set(button, true);
        }
        buttons
    }
}

pub fn key(name: &str) -> Option<u8> {
    KEYS.split(' ').position(|key| key == name).map(|number| number as u8)
}

/// The keys come before it, and the mouse's other buttons after.
pub fn mouse_left() -> u8 {
    static NUMBER: LazyLock<u8> = LazyLock::new(|| key("mouse_left").expect("it is listed"));
    *NUMBER
}

/// The pad that a button is on, if it is a pad's.
pub fn pad_of(button: u8) -> Option<usize> {
    Some(usize::from(button).checked_sub(FIRST_PAD_BUTTON)? / PAD_STRIDE)
}

pub fn pad_button(pad: usize, name: &str) -> Option<u8> {
    let index = PAD_BUTTONS.iter().position(|button| *button == name)?;
    Some((FIRST_PAD_BUTTON + pad * PAD_STRIDE + index) as u8)
}

/// `pad_` for any pad, then `pad1_` and on.
fn pad_prefixes() -> impl Iterator<Item = (String, Option<usize>)> {
    std::iter::once(("pad_".into(), None)).chain((0..PADS).map(|pad| (format!("pad{}_", pad + 1), Some(pad))))
}

static BUTTONS: LazyLock<Vec<(String, Buttons)>> = LazyLock::new(|| {
    let keys = KEYS.split(' ').map(|name| (name, name)).chain(ALIASES);
    let mut all: Vec<_> = keys.map(|(name, keys)| (name.into(), keys.split(' ').filter_map(key).collect())).collect();
    for (prefix, only) in pad_prefixes() {
        let pads = only.map_or(0..PADS, |pad| pad..pad + 1);
        let on_pads = |name| pads.clone().filter_map(|pad| pad_button(pad, name)).collect();
        all.extend(PAD_BUTTONS.map(|name| (format!("{prefix}{name}"), on_pads(name))));
    }
    all.push(("any".into(), (0..=u8::MAX).collect()));
    all
});

pub fn button_names() -> impl Iterator<Item = &'static str> {
    BUTTONS.iter().map(|(name, _)| name.as_str())
}

/// The name that is the button's alone.
pub fn name_of(button: u8) -> Option<&'static str> {
    let alone = Buttons::from_iter([button]);
    BUTTONS.iter().find(|(_, buttons)| *buttons == alone).map(|(name, _)| name.as_str())
}

pub fn buttons(name: &str) -> Option<Buttons> {
    BUTTONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, buttons)| *buttons)
}

/// The axis, and its pad unless the name is for any.
pub fn axis(name: &str) -> Result<(usize, Option<usize>), UnknownName> {
    let of_pad =
        |(prefix, pad): (String, _)| (0..AXES.len()).map(move |axis| (format!("{prefix}{}", AXES[axis]), (axis, pad)));
    let all = || pad_prefixes().flat_map(of_pad);
    let found = all().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, axis)| axis);
    found.ok_or_else(|| UnknownName {
        kind: "axis",
        name: name.into(),
        suggestion: did_you_mean(name, all().map(|(known, _)| known)),
    })
}

/// The buttons for left, right, up and down.
pub fn steering(player: Option<usize>) -> [Buttons; 4] {
    static STEERING: LazyLock<[[Buttons; 4]; PADS + 1]> = LazyLock::new(|| {
        std::array::from_fn(|index| {
            let plays = |player: usize| index == PADS || index == player;
            [("a", "left"), ("d", "right"), ("w", "up"), ("s", "down")].map(|(letter, arrow)| {
                let keys = [key(letter).filter(|_| plays(0)), key(arrow).filter(|_| plays(1))];
                let pads = (0..PADS).filter(|&pad| plays(pad)).map(|pad| pad_button(pad, arrow));
                keys.into_iter().chain(pads).flatten().collect()
            })
        })
    });
    STEERING[player.unwrap_or(PADS).min(PADS)]
}

/// One of each of those sets.
pub fn steering_examples(player: Option<usize>) -> [u8; 4] {
    static EXAMPLES: LazyLock<[[u8; 4]; PADS + 1]> = LazyLock::new(|| {
        std::array::from_fn(|player| steering(Some(player)).map(|buttons| buttons.most_likely().unwrap_or_default()))
    });
    EXAMPLES[player.unwrap_or(PADS).min(PADS)]
}

/// The name of an axis that `Event::Axis` has this number for.
pub fn name_of_axis(number: u8) -> String {
    format!("pad{}_{}", usize::from(number) / AXES.len() + 1, AXES[usize::from(number) % AXES.len()])
}

#[test]
fn the_cheat_sheet_has_every_name() {
    let page = include_str!("../../../docs/cheatsheet.md");
    let names = KEYS.split(' ').chain(PAD_BUTTONS).chain(AXES).chain(ALIASES.map(|(alias, _)| alias));
    assert_eq!(
        names.filter(|name| name.len() > 1 && !page.contains(&format!("`{name}`"))).collect::<Vec<_>>(),
        [""; 0]
    );
}
