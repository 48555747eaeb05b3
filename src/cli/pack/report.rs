//! What `carom pack` says about the files that it included and left out.

use std::collections::BTreeMap;

use super::contents::Selection;

/// Without `--list`, a line shows this many names.
const NAMES_IN_A_LINE: usize = 12;

/// A name's folder, as it is shown, and the rest.
fn split(name: &str) -> (&str, &str) {
    match name.trim_end_matches('/').rfind('/') {
        Some(slash) => name.split_at(slash + 1),
        None => ("./", name),
    }
}

/// A line for each folder and reason.
fn grouped<'a>(heading: &str, entries: impl Iterator<Item = (&'a String, &'a str)>, most: usize) -> String {
    let mut groups: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for (name, why) in entries {
        let (folder, rest) = split(name);
        groups.entry((folder, why)).or_default().push(rest);
    }
    let mut text = if groups.is_empty() { String::new() } else { format!("{heading}:\n") };
    for ((folder, why), names) in groups {
        let mut line = format!("  {folder}  {}", names[..names.len().min(most)].join(", "));
        if names.len() > most {
            line += &format!(" and {} more", names.len() - most);
        }
        if !why.is_empty() {
            line += &format!("  ({why})");
        }
        text += &line.replace(char::is_control, "?");
        text += "\n";
    }
    text
}

fn left_out(selection: &Selection, most: usize) -> String {
    grouped("Left out", selection.left_out.iter().map(|(name, why)| (name, *why)), most)
}

pub fn summary(selection: &Selection) -> String {
    let included = grouped("Included", selection.included.keys().map(|name| (name, "")), NAMES_IN_A_LINE);
    included + &left_out(selection, NAMES_IN_A_LINE)
}

/// Every file, with its size.
pub fn listing(selection: &Selection) -> String {
    let mut text = String::new();
    let mut total = 0;
    for (name, contents) in &selection.included {
        let size = contents.as_ref().map_or(0, |bytes| bytes.len());
        text += &format!("{size:>10}  {}\n", name.replace(char::is_control, "?"));
        total += size;
    }
    text += &format!("{total:>10}  bytes in {} files\n", selection.included.len());
    text + &left_out(selection, usize::MAX)
}
