//! The files that a script or an asset may read later, judging by the strings in it.

use std::{collections::BTreeSet, path::Path};

use super::source::string_literals;
use crate::core::storage::{is_absolute, normalized, plain_text};

/// The formats that name other files in quotes: Tiled's, LDtk's, BMFont's and sprite sheets.
const REFERRING_ASSETS: [&str; 10] = ["tmx", "tmj", "tsx", "tsj", "tx", "tj", "ldtk", "fnt", "json", "xml"];
/// No path is longer on any system.
const LONGEST_PATH: usize = 1024;

/// What one string may stand for. Each name is from the game's folder.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    /// A file, a module's file or a folder.
    pub names: Vec<String>,
    /// If none of those exists, the string may be the start of a path, as in `"levels/cave" .. n` or `"levels/%d.txt"`.
    /// Each is a folder, and the start of a name in it.
    pub prefixes: Vec<(String, String)>,
}

/// Whether a name is the game's own folder or one above it, or is not from the game's folder at all.
pub fn is_too_broad(name: &str) -> bool {
    name.split('/').all(|part| ["", ".."].contains(&part)) || is_absolute(name)
}

fn is_plausible(text: &str) -> bool {
    text.len() <= LONGEST_PATH && !text.contains(['\n', '\0'])
}

impl Reference {
    fn of(text: &str) -> Reference {
        let mut reference = Reference::default();
        if is_too_broad(&normalized(text)) {
            return reference;
        }
        reference.names.push(normalized(text));
        // The dots of a leading `../` are no part of a module's name.
        let (way_up, rest) = text.split_at(text.len() - text.trim_start_matches(['.', '/']).len());
        for stem in [text, &format!("{way_up}{}", rest.replace('.', "/"))] {
            let modules = [format!("{stem}.lua"), format!("{stem}/init.lua")].map(|name| normalized(&name));
            reference.names.extend(modules.into_iter().filter(|name| !is_absolute(name)));
            let fixed_part = stem.split(['%', '?']).next().unwrap_or_default();
            if let Some((folder, start)) = fixed_part.rsplit_once(['/', '\\'])
                && !is_too_broad(&normalized(folder))
            {
                reference.prefixes.push((normalized(folder), start.into()));
            }
        }
        reference
    }
}

pub fn in_script(script: &[u8]) -> BTreeSet<Reference> {
    let literals = string_literals(script);
    // `package.path` is a list with semicolons.
    literals.iter().filter(|text| is_plausible(text)).flat_map(|text| text.split(';')).map(Reference::of).collect()
}

/// The names of the files that a map, a font or a sprite sheet may refer to.
pub fn in_asset(name: &str, contents: &[u8]) -> Vec<String> {
    let extension = Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !REFERRING_ASSETS.contains(&extension.as_str()) {
        return Vec::new();
    }
    let folder = name.rsplit_once('/').map_or(".", |(folder, _)| folder);
    let text = plain_text(contents);
    let text = String::from_utf8_lossy(&text);
    let quoted = text.split(['"', '\0']).filter(|part| is_plausible(part) && part.contains('.') && !is_absolute(part));
    quoted.map(|part| normalized(&format!("{folder}/{}", part.replace("&amp;", "&")))).collect()
}
