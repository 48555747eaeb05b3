//! The `.tiled-project` file that a map belongs to, which has the members and the defaults of its classes.

use std::collections::HashMap;

use super::{
    document::Document,
    node::Node,
    properties::{Class, Classes, class_of_property},
};
use crate::core::{
    storage::{Files, normalized},
    util::decode::DecodeError,
};

/// How many folders above a map's own are searched.
const MAX_FOLDERS_UP: usize = 8;
const MAX_CLASS_DEPTH: usize = 16;
/// In one class, with those of the classes in it.
const MAX_MEMBERS: usize = 1000;

/// The nearest project file, in the map's folder or above it.
pub fn find_project(map: &str, files: &Files) -> Option<String> {
    (1..=MAX_FOLDERS_UP + 1).find_map(|levels| {
        let folder = normalized(&format!("{map}{}", "/..".repeat(levels)));
        files.names_in(&folder).into_iter().filter(|name| name.ends_with(".tiled-project")).min()
    })
}

fn inner_classes<'a>(class: Node<'a>) -> impl Iterator<Item = &'a str> {
    class.list("members").filter(|member| member.text("type") == "class").map(class_of_property)
}

/// Each round reads the classes whose members' classes have been read.
pub fn read_classes(project: &Document) -> Result<Classes, DecodeError> {
    let mut pending: Vec<Node> = project.root().list("propertyTypes").filter(|it| it.has("members")).collect();
    let mut member_counts: HashMap<&str, Option<usize>> = pending.iter().map(|it| (it.text("name"), None)).collect();
    let mut classes = Classes::default();
    for _ in 0..MAX_CLASS_DEPTH {
        for class in std::mem::take(&mut pending) {
            let name = class.text("name");
            let count_of = |inner| member_counts.get(inner).copied().unwrap_or(Some(0));
            let Some(inner_count) = inner_classes(class).map(count_of).sum::<Option<usize>>() else {
                pending.push(class);
                continue;
            };
            let count = inner_count + class.list("members").count();
            if count > MAX_MEMBERS {
                return Err(format!("the class {name:?} is past the limit of {MAX_MEMBERS} members").into());
            }
            let members = || class.list("members").map(|member| (member.text("name").to_owned(), member));
            let defaults = members().map(|(name, it)| (name, classes.value_of(it, it, "value", project))).collect();
            let members = members().map(|(name, member)| (name, member.0.clone())).collect();
            classes.0.insert(name.into(), Class { members, defaults });
            member_counts.insert(name, Some(count));
        }
    }
    match pending.first() {
        Some(class) => {
            Err(format!("the class {:?} contains itself, or classes over {MAX_CLASS_DEPTH} deep", class.text("name"))
                .into())
        }
        None => Ok(classes),
    }
}
