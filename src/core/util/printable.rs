//! Makes text from a game or a recording safe to show in a terminal. Control codes could otherwise rewrite what is on
//! the screen, set the window's title or fill the clipboard.

/// Writes each control code as Lua would, such as `\027`. Tabs and line breaks stay.
pub fn printable(text: &str) -> String {
    escape_except(&text.replace("\r\n", "\n"), &['\n', '\t'])
}

/// As `printable`, for what a script prints itself. That may also choose colours, and return to the start of its line.
pub fn printable_with_colors(text: &str) -> String {
    const CONTROL_SEQUENCE: &str = "\x1b[";
    const KEPT: [char; 3] = ['\n', '\t', '\r'];
    let mut pieces = text.split(CONTROL_SEQUENCE);
    let mut result = escape_except(pieces.next().unwrap_or_default(), &KEPT);
    for piece in pieces {
        let command = piece.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';');
        if command.starts_with('m') {
            result += CONTROL_SEQUENCE;
        } else {
            result += &printable(CONTROL_SEQUENCE);
        }
        result += &escape_except(piece, &KEPT);
    }
    result
}

fn escape_except(text: &str, kept: &[char]) -> String {
    let mut result = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() && !kept.contains(&letter) {
            result += &format!("\\{:03}", u32::from(letter));
        } else {
            result.push(letter);
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_may_print_colours_but_no_other_command() {
        let text = "\x1b[1;31mred\x1b[0m\r\x1b[2J\x1b]52;c;eA==\x07\u{9b}A";
        assert_eq!(printable_with_colors(text), "\x1b[1;31mred\x1b[0m\r\\027[2J\\027]52;c;eA==\\007\\155A");
        assert_eq!(printable("\x1b[0mé\r\n\t\r"), "\\027[0mé\n\t\\013");
    }
}
