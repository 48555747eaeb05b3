//! The text of docs/reference.md.

use super::{Description, Entry, globals};
/// A few words and an example for each global, under its name.
const INTRODUCTIONS: &str = include_str!("introductions.md");

const OPENING: &str = "# Reference

<!-- Made from the annotations in src/script/api: `CAROM_UPDATE=1 cargo test --lib describe` writes it again. -->

Pixels, y down, radians (clockwise on the screen) and seconds. `name?` may be left out, `T[]` is a list, and
`table<K, V>` has keys of one type and values of another. The [cheat sheet](cheatsheet.md) is shorter, and lists the names of keys.
";

/// A type, and the remark after it.
fn split_type(text: &str) -> (&str, &str) {
    let mut depth = 0;
    let ends_type = |&(at, character): &(usize, char)| {
        depth += i32::from("({<".contains(character)) - i32::from(")}>".contains(character));
        character == ' ' && depth == 0 && !text[..at].ends_with([':', ','])
    };
    text.char_indices().find(ends_type).map_or((text, ""), |(at, _)| (&text[..at], &text[at + 1..]))
}

/// A type as the language server has it, in plainer words.
fn in_words(kind: &str) -> String {
    let kind = kind.replace("fun(", "function(").replace("): ", ") → ");
    kind.replace('|', " or ")
}

/// `name: type`, and a remark.
fn named(text: &str) -> (String, &str) {
    let (name, rest) = text.split_once(' ').unwrap_or((text, ""));
    let (kind, remark) = split_type(rest);
    let required = kind.strip_suffix("|nil").or(kind.strip_suffix('?'));
    let mark = if required.is_some() { "?" } else { "" };
    (format!("{name}{mark}: {}", in_words(required.unwrap_or(kind))), remark)
}

fn introduction(global: &str) -> &str {
    let section = INTRODUCTIONS.split("## ").find_map(|section| section.strip_prefix(global)?.strip_prefix('\n'));
    section.unwrap_or_else(|| panic!("introductions.md has no section for {global}")).trim()
}

fn prose(entry: &Entry) -> String {
    entry.lines.iter().filter(|line| !line.starts_with('@')).copied().collect::<Vec<_>>().join(" ")
}

fn function_item(entry: &Entry) -> String {
    let parameters: Vec<_> = entry.tagged("@param").map(named).collect();
    let results: Vec<_> =
        entry.tagged("@return").map(|text| in_words(&split_type(text).0.replace('?', "|nil"))).collect();
    let arrow = if results.is_empty() { String::new() } else { format!(" → `{}`", results.join(", ")) };
    let remarks = parameters.iter().filter(|(_, remark)| !remark.is_empty());
    let remarks: String =
        remarks.map(|(typed, remark)| format!(" `{}`: {remark}", typed.split([':', '?']).next().unwrap())).collect();
    let typed: Vec<_> = parameters.iter().map(|(typed, _)| typed.as_str()).collect();
    let name = entry.call.split('(').next().unwrap();
    format!("- **`{}{name}`**`({})`{arrow}\\\n  {}{remarks}\n", entry.owner, typed.join(", "), prose(entry))
}

impl Description {
    fn functions_of(&self, owner: &str) -> String {
        self.0.iter().filter(|entry| entry.owner == owner && !entry.call.is_empty()).map(function_item).collect()
    }

    pub fn reference(&self) -> String {
        let links: Vec<_> = globals().chain(["types"]).map(|name| format!("[{name}](#{name})")).collect();
        let mut page = format!("{OPENING}\n{}\n", links.join(" · "));
        for global in globals() {
            page += &format!("\n## {global}\n\n{}\n\n{}", introduction(global), self.functions_of(global))
        }
        page += "\n## Types\n";
        for entry in self.0.iter().filter(|entry| entry.call.is_empty()) {
            let fields = entry
                .tagged("@field")
                .map(named)
                .map(|(typed, remark)| format!("- `{typed}` {remark}").trim().to_owned() + "\n");
            let parts = [
                format!("### {}", entry.owner),
                prose(entry),
                fields.collect::<String>() + &self.functions_of(&entry.owner),
            ];
            for part in parts.iter().filter(|part| !part.is_empty()) {
                page += &format!("\n{}\n", part.trim_end());
            }
        }
        page
    }
}
