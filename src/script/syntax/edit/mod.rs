//! Compares two versions of a script, to tell a reload what each old function has become. It looks only at the text, so
//! both VMs get the same answer.

mod calls;
mod functions;
mod renames;
#[cfg(test)]
mod tests;
mod version;

use std::collections::BTreeMap;

use calls::Side;
pub use calls::Target;
use version::Version;

use super::{outline::Local, parser::parse};

pub struct Edit<'a> {
    /// The old name and the new name of each file-level local that was only renamed.
    pub renames: Vec<[&'a [u8]; 2]>,
    /// For each old function, in the order of the text.
    pub changes: Vec<Change<'a>>,
    pub new_function_count: usize,
    /// In the old version and in the new.
    pub functions_before_return: [usize; 2],
}

pub struct Change<'a> {
    /// How a message names the function.
    pub name: String,
    /// `None` if it was removed, or its partner is unclear.
    pub successor: Option<Successor<'a>>,
}

/// The new version of a function.
pub struct Successor<'a> {
    pub index: usize,
    /// Whether its own text differs, apart from that of nested functions.
    pub is_edited: bool,
    pub upvalues: Vec<Upvalue<'a>>,
    /// For each old call, where a frame that waits in it goes on. It is `None` if all calls keep their numbers.
    pub targets: Option<Vec<Option<Target>>>,
}

pub struct Upvalue<'a> {
    pub name: &'a [u8],
    pub is_file_level: bool,
    /// The name under which the old function has the same variable.
    pub old_name: Option<&'a [u8]>,
}

fn upvalues_of<'a>(
    old: &Version<'a>,
    new: &Version<'a>,
    pair: [usize; 2],
    partners: &[Option<usize>],
) -> Vec<Upvalue<'a>> {
    let is_same_variable = |old_local: usize, local: &Local| {
        let before = &old.outline.locals[old_local];
        old.names[old_local] == local.name
            && partners[before.function] == Some(local.function)
            && old.outline.shadow_count(before) == new.outline.shadow_count(local)
    };
    let upvalue_of = |&local: &usize| {
        let local = &new.outline.locals[local];
        let mut old_upvalues = old.outline.functions[pair[0]].upvalues.iter().copied();
        let old_name = old_upvalues.find(|&it| is_same_variable(it, local)).map(|it| old.outline.locals[it].name);
        Upvalue { name: local.name, is_file_level: local.is_exposed, old_name }
    };
    new.outline.functions[pair[1]].upvalues.iter().map(upvalue_of).collect()
}

fn successor_of<'a>(
    old: &Version<'a>,
    new: &Version<'a>,
    pair: [usize; 2],
    partners: &[Option<usize>],
) -> Successor<'a> {
    let sides = [Side { version: old, index: pair[0] }, Side { version: new, index: pair[1] }];
    let [before, after] = sides.map(Side::function);
    let has_other_parameters = before.parameter_count != after.parameter_count;
    let has_same_text = !has_other_parameters && old.words(before.body.clone()) == new.words(after.body.clone());
    Successor {
        index: pair[1],
        is_edited: has_other_parameters || old.own_words(before.body.clone()) != new.own_words(after.body.clone()),
        upvalues: upvalues_of(old, new, pair, partners),
        targets: (!has_same_text).then(|| calls::targets(sides)),
    }
}

pub fn compare<'a>(old_text: &'a [u8], new_text: &'a [u8]) -> Edit<'a> {
    let old = parse(old_text);
    let new = parse(new_text);
    let renames = renames::find(&old, &new);
    let old = Version::new(old, &renames);
    let new = Version::new(new, &BTreeMap::new());
    let partners = functions::pair(&old, &new);
    let change_of = |(index, partner): (usize, &Option<usize>)| Change {
        name: partner.map_or_else(|| old.outline.describe(index), |partner| new.outline.describe(partner)),
        successor: partner.map(|partner| successor_of(&old, &new, [index, partner], &partners)),
    };
    Edit {
        renames: renames.iter().map(|(&local, name)| [old.outline.locals[local].name, name]).collect(),
        changes: partners.iter().enumerate().map(change_of).collect(),
        new_function_count: new.outline.functions.len(),
        functions_before_return: [old.outline.functions_before_return, new.outline.functions_before_return],
    }
}
