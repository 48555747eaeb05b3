//! Changes to a VM's source, made to the copy that is built.
//!
//! In a list of changes, `@ FILE` names a file. Lines that start with `-` are a text that it holds exactly once, and the
//! lines after them that start with `+` take its place. There, `&&&` stands for the old text. Other lines say why.

use std::{fs, path::Path};

/// The lines that start with this sign, joined.
fn text_of(lines: &[&str], sign: char) -> String {
    let signed = lines.iter().filter_map(|line| line.strip_prefix(sign));
    signed.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

pub fn apply(folder: &Path, changes: &str) {
    for section in changes.split("\n@ ").skip(1) {
        let lines: Vec<&str> = section.lines().collect();
        let path = folder.join(lines[0]);
        let mut source = fs::read_to_string(&path).expect("the source was copied");
        for change in lines[1..].chunk_by(|line, next| line.starts_with('-') || !next.starts_with('-')) {
            let (old, new) = (text_of(change, '-'), text_of(change, '+'));
            if !old.is_empty() {
                assert_eq!(source.matches(&old).count(), 1, "{} has changed around {old:?}", lines[0]);
                source = source.replace(&old, &new.replace("&&&", &old));
            }
        }
        // The copy may be read-only, as the original is.
        fs::remove_file(&path).and_then(|()| fs::write(&path, source)).expect("OUT_DIR is writable");
    }
}
