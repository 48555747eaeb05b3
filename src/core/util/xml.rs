//! Makes a script's text fit for XML and HTML.

/// For content and for attributes. XML has no way to write most control characters, so they are spelled out, as in
/// `\u{1b}`.
pub fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in quick_xml::escape::escape(text).chars() {
        match character {
            // In an attribute, a reader would turn these into spaces.
            '\n' | '\r' | '\t' => safe.push_str(&format!("&#{};", character as u32)),
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => safe.extend(character.escape_unicode()),
            _ => safe.push(character),
        }
    }
    safe
}
