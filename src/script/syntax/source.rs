//! A script's text, made ready to compile: cleaned of what editors add, and given a way to hand over its
//! file-level locals.

use super::lexer::tokens;
use crate::core::storage::plain_text;

/// Lines keep their numbers.
pub fn cleaned(bytes: &[u8]) -> Result<Vec<u8>, &'static str> {
    let mut text = plain_text(bytes);
    if text.starts_with(b"\x1b") {
        return Err("precompiled bytecode needs --trust");
    }
    if text.starts_with(b"#") {
        text.splice(..0, *b"--");
    }
    Ok(text)
}

/// The text of each string in a script. Of the escapes, only `\\` is understood, which is enough for paths.
pub fn string_literals(script: &[u8]) -> Vec<String> {
    let text = plain_text(script);
    let contents = |token: &[u8]| {
        let token = String::from_utf8_lossy(token);
        if let Some(rest) = token.strip_prefix(['"', '\'']) {
            return Some(rest.strip_suffix(['"', '\''])?.replace(r"\\", r"\"));
        }
        let bracket = token.strip_prefix('[')?.find('[')? + 2;
        Some(token.get(bracket..token.len().checked_sub(bracket)?)?.to_owned())
    };
    tokens(&text).filter_map(|(_, token)| contents(token)).collect()
}

/// The line and the text of the first numeral such as `1LL` or `2i`, which only LuaJIT has.
pub fn first_cdata_literal(text: &[u8]) -> Option<(usize, String)> {
    let is_cdata = |token: &[u8]| {
        let numeral = token.to_ascii_lowercase();
        numeral[0].is_ascii_digit() && (numeral.ends_with(b"ll") || numeral.ends_with(b"i"))
    };
    let text = cleaned(text).ok()?;
    let (offset, token) = tokens(&text).find(|(_, token)| is_cdata(token))?;
    let ends_line = |at: &usize| text[*at] == b'\n' || text[*at] == b'\r' && text[at + 1] != b'\n';
    Some((1 + (0..offset).filter(ends_line).count(), String::from_utf8_lossy(token).into()))
}

/// A chunk that takes a function and returns the file as a function. Just before the file ends, that calls the
/// first with a closure for each file-level local. Each closure assigns to its local, since LuaJIT would
/// otherwise take the local for a constant and miss a reload's change to it.
pub fn exposing_locals(text: &[u8]) -> Vec<u8> {
    let mut depth = 0;
    let mut end = text.len();
    let mut closures = Vec::new();
    let mut expects_name = false;
    let mut in_names = false;
    for (offset, token) in tokens(text) {
        match token {
            b"function" | b"if" | b"do" | b"repeat" => depth += 1,
            b"end" | b"until" => depth -= 1,
            b"return" if depth == 0 => {
                end = offset;
                break;
            }
            _ => {}
        }
        (expects_name, in_names) = match token {
            b"local" => (depth == 0, false),
            b"function" => (expects_name, false),
            b"," => (in_names, false),
            name if expects_name => {
                closures.extend([name, b"=function()", name, b"=", name, b" end,"].concat());
                (false, true)
            }
            _ => (false, false),
        };
    }
    // On the same line before a `return`, and on a new one after a last line that may be a comment.
    let (gap, closing): (&[u8], &[u8]) = if end == text.len() { (b"\n", b"end") } else { (b" ", b"\nend") };
    [
        b"local __locals=...;return function(...) ",
        &text[..end],
        gap,
        b"__locals{",
        &closures,
        b"} ",
        &text[end..],
        closing,
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<String> {
        let exposed = String::from_utf8(exposing_locals(text.as_bytes())).unwrap();
        let list = exposed.split("__locals{").nth(1).unwrap().split('}').next().unwrap();
        list.split_terminator(',').map(|closure| closure.split('=').next().unwrap().to_owned()).collect()
    }

    #[test]
    fn only_file_level_locals_are_exposed() {
        let text = r#"
            local a, b = f(c, d), "local e" --[[ local f ]] local function g(h, i) local j end
            for k, l in m do local n end repeat local o until p
            local q = [==[ ]] local r ]==] -- local s
            if t then return end local u; v, w = '\' local x' return y"#;
        assert_eq!(names(text), ["a", "b", "g", "q", "u"]);
    }
}
