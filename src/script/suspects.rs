//! The lines of a game that may make two runs of it differ, to explain a replay or a rewind that does.

use super::{host::Host, source::tokens};
use crate::storage::plain_text;

/// How many lines a message names.
const MAX_SHOWN: usize = 4;

/// Words of a script and what is wrong with them, the likeliest first.
const SIGNS: [(&[&str], &str); 7] = [
    (&[".", "clock"], "carom.clock is real time"),
    (&["next"], "next has no fixed order, unlike pairs"),
    (&["__mode"], "a weak table loses entries when the collector happens to run"),
    (&["collectgarbage"], "the collector's numbers differ from run to run"),
    (&["gcinfo"], "the collector's numbers differ from run to run"),
    (&["getenv"], "the environment is not recorded"),
    (&["tostring"], "tostring of a table or a function gives its address"),
];
/// `tostring` is nearly always harmless, so it is named but is no reason to look closer.
const WEAKEST_SIGN: usize = SIGNS.len() - 1;

pub struct Suspects {
    /// Each is `file:line: reason`.
    lines: Vec<String>,
    /// Whether the game does anything that lies outside the promise of determinism.
    pub are_serious: bool,
}

/// The sign that starts at this word, if any does.
fn sign_at(words: &[(usize, &[u8])], index: usize) -> Option<usize> {
    let word = |index: usize| words.get(index).map_or(&b""[..], |(_, word)| word);
    let starts_here = |sign: &[&str]| (index..).zip(sign).all(|(index, wanted)| word(index) == wanted.as_bytes());
    let previous = word(index.wrapping_sub(1));
    let is_harmless = match word(index) {
        b"." => previous == b"os",
        // A field of that name, or a test for an empty table.
        b"next" => matches!(previous, b"." | b":" | b"not") || word(index + 1) == b"=",
        _ => false,
    };
    SIGNS.iter().position(|(sign, _)| starts_here(sign)).filter(|_| !is_harmless)
}

impl Suspects {
    pub fn of(host: &Host) -> Suspects {
        let files = &host.state.files;
        let mut found = Vec::new();
        for (name, contents) in files.held() {
            let Some(contents) = contents.filter(|_| name.ends_with(".lua") || name == host.settings.main) else {
                continue;
            };
            let text = plain_text(&contents);
            let words: Vec<_> = tokens(&text).collect();
            let signs = (0..words.len()).filter_map(|index| Some((sign_at(&words, index)?, words[index].0)));
            let mut signs: Vec<_> = signs.collect();
            signs.sort_unstable();
            for (sign, offset) in signs.into_iter().take(MAX_SHOWN) {
                let line = 1 + text[..offset].iter().filter(|&&byte| byte == b'\n').count();
                found.push((sign, format!("{}:{line}: {}", files.path_of(&name).display(), SIGNS[sign].1)));
            }
        }
        found.sort_by_key(|(sign, _)| *sign);
        found.dedup();
        let tie = host.unordered_pairs.as_ref().map(|start| {
            files.with_whole_path(&format!(
                "{start}pairs met new keys that are alike in every field, and so have no fixed order; give each an id"
            ))
        });
        let are_serious = host.settings.trust || tie.is_some() || found.iter().any(|(sign, _)| *sign < WEAKEST_SIGN);
        let lines = tie.into_iter().chain(found.into_iter().map(|(_, line)| line));
        Suspects { lines: lines.take(MAX_SHOWN).collect(), are_serious }
    }
}

impl std::fmt::Display for Suspects {
    /// Each on a new line.
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.lines.iter().try_for_each(|line| write!(out, "\n{line}"))
    }
}
