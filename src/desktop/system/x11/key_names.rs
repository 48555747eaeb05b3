//! The name that scripts use for each place on the keyboard. XKB names places the same way whatever the layout.

use crate::core::input::names::KEYS;

/// Places that XKB numbers from 01 along a row.
const ROWS: [(&str, &str); 5] = [
    ("FK", "f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14 f15"),
    ("AE", "1 2 3 4 5 6 7 8 9 0 minus equal"),
    ("AD", "q w e r t y u i o p left_bracket right_bracket"),
    ("AC", "a s d f g h j k l semicolon apostrophe backslash"),
    ("AB", "z x c v b n m comma period slash"),
];

const OTHERS: &str = "ESC:escape TLDE:backquote BKSP:backspace TAB:tab BKSL:backslash CAPS:capslock RTRN:enter \
    LFSH:left_shift RTSH:right_shift LCTL:left_ctrl RCTL:right_ctrl LALT:left_alt RALT:right_alt LWIN:left_super \
    RWIN:right_super SPCE:space COMP:menu MENU:menu SCLK:scrolllock PAUS:pause INS:insert DELE:delete HOME:home END:end \
    PGUP:pageup PGDN:pagedown UP:up DOWN:down LEFT:left RGHT:right NMLK:numlock KPDV:numpad_slash KPMU:numpad_asterisk \
    KPSU:numpad_minus KPAD:numpad_plus KPEN:numpad_enter KPDL:numpad_dot";

pub fn key_at(xkb_name: &str) -> Option<&'static str> {
    let in_row = |(row, keys): (&str, &'static str)| {
        let column: usize = xkb_name.strip_prefix(row)?.parse().ok()?;
        keys.split(' ').nth(column.checked_sub(1)?)
    };
    let on_keypad = || {
        let digit = xkb_name.strip_prefix("KP")?;
        KEYS.split(' ').find(|key| key.strip_prefix("numpad_") == Some(digit))
    };
    let elsewhere = || OTHERS.split(' ').find_map(|pair| pair.strip_prefix(xkb_name)?.strip_prefix(':'));
    ROWS.into_iter().find_map(in_row).or_else(on_keypad).or_else(elsewhere)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_key_has_a_place() {
        let in_rows = ROWS.iter().flat_map(|(row, _)| (0..20).map(move |column| format!("{row}{column:02}")));
        let on_keypad = (0..10).map(|digit| format!("KP{digit}"));
        let elsewhere = OTHERS.split(' ').map(|pair| pair.split(':').next().unwrap().to_owned());
        let placed: BTreeSet<_> = in_rows.chain(on_keypad).chain(elsewhere).filter_map(|it| key_at(&it)).collect();
        assert_eq!(placed, KEYS.split(' ').filter(|key| !key.starts_with("mouse")).collect());
        assert_eq!([key_at("AD02"), key_at("KP7"), key_at("LSGT")], [Some("w"), Some("numpad_7"), None]);
    }
}
