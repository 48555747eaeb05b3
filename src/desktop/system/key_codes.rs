//! The name that scripts use for each place on the keyboard, by the number that Windows or macOS gives it.

/// Runs of names from a first code on, with `-` for a place that has none.
type Runs = [(u16, &'static str)];

/// Scan codes, with 0x100 for the extended ones.
#[cfg(any(test, windows))]
pub const WINDOWS: &Runs = &[
    (0x01, "escape 1 2 3 4 5 6 7 8 9 0 minus equal backspace tab q w e r t y u i o p left_bracket right_bracket enter"),
    (
        0x1d,
        "left_ctrl a s d f g h j k l semicolon apostrophe backquote left_shift backslash z x c v b n m comma period",
    ),
    (0x35, "slash right_shift numpad_asterisk left_alt space capslock f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 pause scrolllock"),
    (0x47, "numpad_7 numpad_8 numpad_9 numpad_minus numpad_4 numpad_5 numpad_6 numpad_plus numpad_1 numpad_2 numpad_3"),
    (0x52, "numpad_0 numpad_dot - - - f11 f12"),
    (0x64, "f13 f14 f15"),
    (0x11c, "numpad_enter right_ctrl"),
    (0x135, "numpad_slash right_shift - right_alt"),
    (0x145, "numlock pause home up pageup - left - right - end down pagedown insert delete"),
    (0x15b, "left_super right_super menu"),
];

/// The key left of 1 is 0x0a on an ISO keyboard, and 0x32 on others.
#[cfg(any(test, target_os = "macos"))]
pub const MACOS: &Runs = &[
    (
        0x00,
        "a s d f h g z x c v backquote b q w e r y t 1 2 3 4 6 5 equal 9 7 minus 8 0 right_bracket o u left_bracket i p enter",
    ),
    (0x25, "l j apostrophe k semicolon backslash comma slash n m period tab space backquote backspace - escape"),
    (0x36, "right_super left_super left_shift capslock left_alt left_ctrl right_shift right_alt right_ctrl - -"),
    (0x41, "numpad_dot - numpad_asterisk - numpad_plus - numlock - - - numpad_slash numpad_enter - numpad_minus"),
    (0x52, "numpad_0 numpad_1 numpad_2 numpad_3 numpad_4 numpad_5 numpad_6 numpad_7 - numpad_8 numpad_9"),
    (0x60, "f5 f6 f7 f3 f8 f9 - f11 - f13 - f14 - f10 menu f12 - f15 insert home pageup delete f4 end f2 pagedown f1"),
    (0x7b, "left right down up"),
];

pub fn key_at(runs: &Runs, code: u16) -> Option<&'static str> {
    let in_run = |(first, names): &(u16, &'static str)| names.split(' ').nth(code.checked_sub(*first)?.into());
    runs.iter().find_map(in_run).filter(|name| *name != "-")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::core::input::names::KEYS;

    #[test]
    fn every_key_has_a_code() {
        let keys: BTreeSet<_> = KEYS.split(' ').filter(|key| !key.starts_with("mouse")).collect();
        let coded = |runs| (0..0x200).filter_map(|code| key_at(runs, code)).collect::<BTreeSet<_>>();
        assert_eq!(coded(WINDOWS), keys);
        assert_eq!(keys.symmetric_difference(&coded(MACOS)).collect::<Vec<_>>(), [&"pause", &"scrolllock"]);
    }

    #[test]
    fn runs_end_on_the_right_codes() {
        let on_windows = [0x1c, 0x34, 0x46, 0x51, 0x58, 0x138, 0x153].map(|code| key_at(WINDOWS, code).unwrap());
        assert_eq!(on_windows, ["enter", "period", "scrolllock", "numpad_3", "f12", "right_alt", "delete"]);
        let on_macos = [0x24, 0x35, 0x3e, 0x4e, 0x5c, 0x7a, 0x7e].map(|code| key_at(MACOS, code).unwrap());
        assert_eq!(on_macos, ["enter", "escape", "right_ctrl", "numpad_minus", "numpad_9", "f1", "up"]);
    }
}
