//! The rules of docs/architecture.md, checked on the source.

use std::{collections::BTreeMap, path::Path};

use crate::support::in_repository;

/// The text of each source file of that type, without its tests, by its path from `src`.
pub fn sources(extension: &str) -> BTreeMap<String, String> {
    fn visit(folder: &Path, prefix: &str, found: &mut BTreeMap<String, String>) {
        for entry in folder.read_dir().unwrap().flatten() {
            let name = format!("{prefix}{}", entry.file_name().display());
            if entry.path().is_dir() {
                visit(&entry.path(), &format!("{name}/"), found);
            } else if !name.contains("tests") && !name.contains("describe/") {
                let text = std::fs::read_to_string(entry.path()).unwrap();
                found.insert(name, text.split("#[cfg(test)]\nmod tests {").next().unwrap().into());
            }
        }
    }
    let mut found = BTreeMap::new();
    visit(&in_repository("src"), "", &mut found);
    found.into_iter().filter_map(|(name, text)| Some((name.strip_suffix(extension)?.into(), text))).collect()
}

#[test]
fn only_the_command_and_the_desktop_touch_the_machine() {
    let signs = "std::fs fs:: thread:: env::var process:: Instant SystemTime clap stdout() stderr() println! \
        .canonicalize( .read_dir( .is_dir( .exists( .metadata( desktop:: cli::";
    let is_above = |name: &str| ["cli/", "desktop/", "web/", "main", "lib"].iter().any(|start| name.starts_with(start));
    for (name, text) in sources(".rs").iter().filter(|(name, _)| !is_above(name)) {
        assert_eq!(signs.split_whitespace().find(|sign| text.contains(sign)), None, "{name}");
    }
}

#[test]
fn lua_requires_only_downward_and_never_in_a_circle() {
    let layers = [
        "script/vm/",
        "script/support/",
        "script/stdlib/",
        "script/api/",
        "script/reload/",
        "script/inspect/",
        "script/entry/",
        "bot/",
        "testing/",
    ];
    let layer_of = |name: &str| layers.iter().position(|layer| name.starts_with(layer));
    let all = sources(".lua");
    let mut needs: BTreeMap<&String, Vec<String>> = BTreeMap::new();
    for (name, text) in &all {
        let quoted =
            text.split("require").skip(1).filter_map(|rest| rest.get(1..)?.strip_prefix('"')?.split('"').next());
        let required: Vec<_> = quoted.map(|it| it.replace('.', "/")).filter(|it| all.contains_key(it)).collect();
        assert_eq!(required.iter().find(|other| layer_of(other) > layer_of(name)), None, "{name}");
        needs.insert(name, required);
    }
    assert!(needs.values().flatten().count() > 100);
    while let Some(&free) =
        needs.iter().find(|(_, it)| it.iter().all(|other| !needs.contains_key(other))).map(|it| it.0)
    {
        needs.remove(free);
    }
    assert_eq!(needs, BTreeMap::new());
}
