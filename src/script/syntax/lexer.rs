//! Splits Lua source into tokens. It never fails, and works on bytes in any encoding that extends ASCII.

/// The length of the long bracket that `text` starts with, such as `[==[ ... ]==]`.
fn long_bracket_length(text: &[u8]) -> Option<usize> {
    let level = text.strip_prefix(b"[")?.iter().take_while(|&&byte| byte == b'=').count();
    if text.get(level + 1) != Some(&b'[') {
        return None;
    }
    let close = [b"]", &b"=".repeat(level)[..], b"]"].concat();
    Some(memchr::memmem::find(text, &close).map_or(text.len(), |at| at + close.len()))
}

fn quoted_length(text: &[u8]) -> usize {
    let quote = text[0];
    let mut end = 1;
    while text.get(end).is_some_and(|&byte| byte != quote) {
        end += if text[end] == b'\\' { 2 } else { 1 };
    }
    text.len().min(end + 1)
}

fn comment_length(text: &[u8]) -> usize {
    match long_bracket_length(&text[2..]) {
        Some(length) => length + 2,
        None => memchr::memchr2(b'\r', b'\n', text).unwrap_or(text.len()),
    }
}

/// Whether a byte can be part of a name or a numeral.
pub fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || *byte >= 0x80
}

/// Words, strings and single symbols with their offsets, without spaces and comments.
pub fn tokens(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut offset = 0;
    let next = move || {
        let start = offset;
        let rest = &text[start..];
        let length = match *rest.first()? {
            b'-' if rest.starts_with(b"--") => comment_length(rest),
            b'[' => long_bracket_length(rest).unwrap_or(1),
            b'"' | b'\'' => quoted_length(rest),
            _ => rest.iter().take_while(|byte| is_word(byte)).count().max(1),
        };
        offset += length;
        Some((start, &rest[..length]))
    };
    std::iter::from_fn(next).filter(|(_, token)| !token[0].is_ascii_whitespace() && !token.starts_with(b"--"))
}

/// As `tokens`, but each numeral and each operator such as `..` or `<=` is one token.
pub fn whole_tokens(text: &[u8]) -> Vec<&[u8]> {
    let mut ranges: Vec<std::ops::Range<usize>> = Vec::new();
    for (start, token) in tokens(text) {
        let end = start + token.len();
        match ranges.last_mut() {
            Some(last) if last.end == start && continues(&text[last.clone()], token) => last.end = end,
            _ => ranges.push(start..end),
        }
    }
    ranges.into_iter().map(|range| &text[range]).collect()
}

/// Whether a token is part of the one that it directly follows.
fn continues(before: &[u8], token: &[u8]) -> bool {
    let is_numeral = matches!(before, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]);
    if is_numeral {
        let is_hex = matches!(before, [b'0', b'x' | b'X', ..]);
        let awaits_exponent = before[before.len() - 1].eq_ignore_ascii_case(if is_hex { &b'p' } else { &b'e' });
        return is_word(&token[0]) || token == b"." || awaits_exponent && matches!(token, b"+" | b"-");
    }
    match before {
        b"." => token == b"." || token[0].is_ascii_digit(),
        b".." => token == b".",
        b"=" | b"~" | b"<" | b">" => token == b"=",
        b":" => token == b":",
        _ => false,
    }
}

/// Whether a token is a string.
pub fn is_string(token: &[u8]) -> bool {
    matches!(token, [b'"' | b'\'' | b'[', _, ..])
}
