//! Finds the file-level locals that an edit has only renamed. A name that has gone is paired with a new one that is
//! used among the same tokens.

use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::xxh3_64;

use super::version::{hash, similarity};
use crate::script::syntax::outline::Outline;

/// The tokens on either side of a use that are compared.
const CONTEXT_TOKENS: usize = 2;
const MIN_SIMILARITY: f64 = 0.6;
/// An edit that replaces more names than this is no renaming.
const MAX_NAMES: usize = 200;

/// For each file-level local that the other version lacks, a sorted hash of the tokens around each use.
fn uses_of_unshared(outline: &Outline, other: &Outline) -> Vec<(usize, Vec<u64>)> {
    let shared: BTreeSet<&[u8]> = other.locals.iter().filter(|it| it.is_exposed).map(|it| it.name).collect();
    let is_unshared =
        |local: &usize| outline.locals[*local].is_exposed && !shared.contains(outline.locals[*local].name);
    let unshared_at = |position: usize| outline.references[position].filter(is_unshared);
    let word_at = |position: usize| if unshared_at(position).is_some() { 0 } else { xxh3_64(outline.tokens[position]) };

    let mut uses: BTreeMap<usize, Vec<u64>> = BTreeMap::new();
    for position in 0..outline.tokens.len() {
        if let Some(local) = unshared_at(position) {
            let start = position.saturating_sub(CONTEXT_TOKENS);
            let end = outline.tokens.len().min(position + 1 + CONTEXT_TOKENS);
            uses.entry(local).or_default().push(hash(&(start..end).map(word_at).collect::<Vec<_>>()));
        }
    }
    for contexts in uses.values_mut() {
        contexts.sort_unstable();
    }
    uses.into_iter().collect()
}

/// The new name of each old local that has one. The most alike are paired first, and ties go by their order.
pub fn find<'a>(old: &Outline, new: &Outline<'a>) -> BTreeMap<usize, &'a [u8]> {
    let removed = uses_of_unshared(old, new);
    let added = uses_of_unshared(new, old);
    let mut renames = BTreeMap::new();
    if removed.len().max(added.len()) > MAX_NAMES {
        return renames;
    }
    let mut candidates = Vec::new();
    for (old_local, old_uses) in &removed {
        for (new_local, new_uses) in &added {
            candidates.push((similarity(old_uses, new_uses), *old_local, new.locals[*new_local].name));
        }
    }
    candidates.retain(|candidate| candidate.0 >= MIN_SIMILARITY);
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, old_local, name) in candidates {
        if !renames.contains_key(&old_local) && !renames.values().any(|taken| *taken == name) {
            renames.insert(old_local, name);
        }
    }
    renames
}
