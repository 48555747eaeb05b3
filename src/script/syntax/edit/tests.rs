use super::compare;
use crate::core::math::rng::Generator;

/// For each old function but the file, the number of its partner, or `-`.
fn partners(old: &str, new: &str) -> String {
    let edit = compare(old.as_bytes(), new.as_bytes());
    let number_of = |change: &super::Change| change.successor.as_ref().map_or("-".into(), |it| it.index.to_string());
    edit.changes[1..].iter().map(number_of).collect()
}

/// Each letter is a call of `after`, whose callback sets a variable of that name. A capital one has been edited.
fn timers(letters: &str) -> String {
    let timer = |letter: char| {
        let name = letter.to_ascii_lowercase();
        let amount = if letter == name { 1 } else { 2 };
        format!("after(1, function() {name} = {name} + {amount} end) ")
    };
    letters.chars().map(timer).collect()
}

#[test]
fn inserting_deleting_or_moving_a_function_leaves_its_neighbours_paired() {
    for (old, new, expected) in [
        ("abc", "xabc", "234"),
        ("abc", "ac", "1-2"),
        ("abc", "cab", "231"),
        ("abc", "xAyBC", "245"),
        ("abc", "CB", "-21"),
        ("aa", "aA", "12"),
        ("aa", "axa", "13"),
        ("ab", "bx", "-1"),
    ] {
        assert_eq!(partners(&timers(old), &timers(new)), expected, "{old} to {new}");
    }
}

#[test]
fn names_and_captions_outweigh_bodies() {
    let keys =
        |left, right| format!("keys = {{ left = function() x = {left} end, right = function() x = {right} end }}");
    assert_eq!(partners(&keys(1, -1), &keys(-1, 1)), "12");
    let buttons = |first, second| format!("add({first:?}, function() go(1) end) add({second:?}, function() go(2) end)");
    assert_eq!(partners(&buttons("Play", "Quit"), &buttons("Quit", "Play")), "21");
    assert_eq!(partners(&buttons("Play", "Quit"), &buttons("Play", "Exit")), "12");
}

#[test]
fn a_function_whose_partner_is_unclear_has_none() {
    assert_eq!(partners("add('Quit', function() go(1) end)", "add('Help', function() go(2) end)"), "-");
    assert_eq!(partners("f(function() go(1) end)", "f(function() go(2) end) f(function() go(3) end)"), "-");
}

#[test]
fn a_function_is_followed_into_another_parent() {
    let old = "function init() add(function() score = score + 1 end) end";
    let new = "local function menu() add(function() score = score + 2 end) end function init() menu() end";
    assert_eq!(partners(old, new), "32");
}

/// For each call in the old body, the number from 1 of the new call that a frame moves to, or `-`.
fn targets(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|body| format!("function task() {body} end"));
    let edit = compare(old.as_bytes(), new.as_bytes());
    let targets = edit.changes[1].successor.as_ref().unwrap().targets.as_ref().unwrap();
    targets.iter().map(|target| target.as_ref().map_or("-".into(), |it| (it.call + 1).to_string())).collect()
}

#[test]
fn a_wait_is_found_among_others_that_are_like_it() {
    for (old, new, expected) in [
        ("a=1 w() b=1 w() c=1 w()", "a=1 w() x=1 w() b=1 w() c=1 w()", "134"),
        ("a=1 w() b=1 w() c=1 w()", "a=1 w() c=1 w()", "1-2"),
        ("a=1 w() b=1 w()", "b=1 w() a=1 w()", "21"),
        ("w(1) a=1 w(2)", "w(3) a=1 w(4)", "12"),
        ("w(1) a=1", "w(2) w(1) a=1", "2"),
        ("w(1) a=1", "w(2) w(3) a=1", "-"),
        ("for _ in f() do w() end return g()", "x() for _ in f() do w() end return g()", "234"),
    ] {
        assert_eq!(targets(old, new), expected, "{old} to {new}");
    }
}

#[test]
fn a_frame_moves_only_where_its_registers_mean_the_same() {
    for (old, new, expected) in [
        ("w(1) local a w(2)", "w(1) local b w(2)", "1-"),
        ("do local a w(1) end w(2)", "do local a, b w(1) end w(2)", "-2"),
        ("x = a + w()", "x = b + w()", "-"),
        ("x = a + w()", "x = a + w() * 2", "1"),
        ("x = { w(), 1 }", "x = { w(), 2 }", "-"),
        ("for i = 1, 2 do w() end", "for i in f do w() end", "-"),
    ] {
        assert_eq!(targets(old, new), expected, "{old} to {new}");
    }
}

#[test]
fn a_local_counts_as_renamed_only_if_it_is_used_alike() {
    let renames = |old: &str, new: &str| {
        let edit = compare(old.as_bytes(), new.as_bytes());
        edit.renames.iter().map(|names| String::from_utf8(names.join(&b'>')).unwrap()).collect::<Vec<_>>()
    };
    let mover = "local X, Y = 0, 0 function f() X = X + 1 Y = Y + 1 end";
    assert_eq!(renames(mover, &mover.replace('X', "left").replace('Y', "top")), ["X>left", "Y>top"]);
    assert!(renames("local a = 0 function f() a = a + 1 end", "local b = 0 function f() print(b, b) end").is_empty());
}

#[test]
fn damaged_text_is_compared_without_a_panic() {
    let text = include_bytes!("../../../../scripts/breakout.lua");
    let mut random = Generator::sfc32(1);
    let mut position = || random.int(0.0, text.len() as f64 - 1.0) as usize;
    for _ in 0..300 {
        let damaged = [&text[..position()], &text[position()..]].concat();
        for edit in [compare(text, &damaged), compare(&damaged[..damaged.len() / 2], text)] {
            assert_eq!(edit.changes[0].successor.as_ref().map(|file| file.index), Some(0));
        }
    }
    assert_eq!(compare(b"", &b"x = ((function() ".repeat(10_000)).changes.len(), 1);
}
