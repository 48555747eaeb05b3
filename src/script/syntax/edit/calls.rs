//! Finds where a frame that waits in a call of an old function can go on in the new one.
//!
//! The statements of the two are aligned much as by a patience diff:
//! 1. Those of the common start and the common end.
//! 2. Those that occur once in each, alone or together with a neighbour.
//! 3. Between aligned statements, calls of one function by their order, if each side has as many.
//!
//! A frame may then move only if its registers mean the same: the same locals are in scope, and the statement is the
//! same up to the call.

use std::collections::{BTreeMap, HashMap};

use super::version::Version;
use crate::script::syntax::outline::{Call, Function};

/// A call of the new function.
#[derive(PartialEq, Debug)]
pub struct Target {
    pub call: usize,
    /// The slots of locals that only the old code shares with closures. The new code would not close their upvalues.
    pub uncaptured_slots: Vec<usize>,
    /// Whether the call is in a `for` loop whose range was edited. A running loop keeps the old one.
    pub has_edited_loop: bool,
}

/// A function in one version.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub version: &'a Version<'a>,
    pub index: usize,
}

impl<'a> Side<'a> {
    pub fn function(self) -> &'a Function {
        &self.version.outline.functions[self.index]
    }

    fn statement_hashes(self) -> Vec<u64> {
        let hash_of = |statement| self.version.own_hash(self.version.outline.statement(self.index, statement));
        (0..self.function().statements.len()).map(hash_of).collect()
    }

    /// The tokens whose values lie in registers while the call is under way. LuaJIT fills in a table's constant fields
    /// before it evaluates the others, so within a table that is the whole statement.
    fn evaluated_part(self, call: &Call) -> &'a [u64] {
        let statement = self.version.outline.statement(self.index, call.statement);
        self.version.words(if call.is_in_table { statement } else { statement.start..call.callee.start })
    }
}

/// For each old statement, the new one with the same text that it has become.
fn align(old: &[u64], new: &[u64]) -> Vec<Option<usize>> {
    let mut partners = vec![None; old.len()];
    let mut is_taken = vec![false; new.len()];
    let mut pair = |from: usize, to: usize| {
        if partners[from].is_none() && !is_taken[to] {
            partners[from] = Some(to);
            is_taken[to] = true;
        }
    };
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    for index in 0..head {
        pair(index, index);
    }
    // What has just run says more about a wait than what follows it, so this goes before the common end.
    for (from, to) in unique_runs(old, new, 1) {
        pair(from, to);
    }
    for (from, to) in unique_runs(old, new, 2) {
        pair(from + 1, to + 1);
    }
    for back in 1..=tail {
        pair(old.len() - back, new.len() - back);
    }
    for (from, to) in unique_runs(old, new, 2) {
        pair(from, to);
    }
    partners
}

/// The starts of the runs of that many statements that occur once in each version.
fn unique_runs(old: &[u64], new: &[u64], length: usize) -> Vec<(usize, usize)> {
    let mut starts: HashMap<&[u64], [Vec<usize>; 2]> = HashMap::new();
    for (side, statements) in [old, new].into_iter().enumerate() {
        for (start, run) in statements.windows(length).enumerate() {
            starts.entry(run).or_default()[side].push(start);
        }
    }
    let unique = starts.into_values().filter(|[olds, news]| olds.len() == 1 && news.len() == 1);
    let mut runs: Vec<_> = unique.map(|[olds, news]| (olds[0], news[0])).collect();
    runs.sort_unstable();
    runs
}

/// For each old call, the new one that is the same call.
fn pair_calls(sides: [Side; 2]) -> Vec<Option<usize>> {
    let hashes = sides.map(Side::statement_hashes);
    // For each statement, the number that it has in the new version if it is aligned.
    let mut aligned = [align(&hashes[0], &hashes[1]), vec![None; hashes[1].len()]];
    for statement in aligned[0].clone().into_iter().flatten() {
        aligned[1][statement] = Some(statement);
    }

    // Calls are grouped by their aligned statement or else by the one before, and by what they call.
    let mut groups: BTreeMap<_, [Vec<usize>; 2]> = BTreeMap::new();
    for (side_index, side) in sides.into_iter().enumerate() {
        let mut anchors = aligned[side_index].clone();
        for statement in 1..anchors.len() {
            anchors[statement] = anchors[statement].or(anchors[statement - 1]);
        }
        for (index, call) in side.function().calls.iter().enumerate() {
            let is_aligned = aligned[side_index][call.statement].is_some();
            let key = (anchors[call.statement], is_aligned, side.version.own_hash(call.callee.clone()));
            groups.entry(key).or_default()[side_index].push(index);
        }
    }
    let mut partners = vec![None; sides[0].function().calls.len()];
    for [olds, news] in groups.into_values().filter(|[olds, news]| olds.len() == news.len()) {
        for (old, new) in olds.into_iter().zip(news) {
            partners[old] = Some(new);
        }
    }
    partners
}

fn target_of([old, new]: [Side; 2], old_call: &Call, call: usize) -> Option<Target> {
    let new_call = &new.function().calls[call];
    let old_slots = old.version.outline.slots(old.index, old_call);
    let new_slots = new.version.outline.slots(new.index, new_call);
    let has_same_locals = old_slots.iter().map(|local| local.name).eq(new_slots.iter().map(|local| local.name));
    if !has_same_locals || old.evaluated_part(old_call) != new.evaluated_part(new_call) {
        return None;
    }
    let mut target = Target { call, uncaptured_slots: Vec::new(), has_edited_loop: false };
    for (slot, (before, after)) in old_slots.into_iter().zip(new_slots).enumerate() {
        if before.is_captured && !after.is_captured {
            target.uncaptured_slots.push(slot);
        }
        if old.version.own_words(before.loop_range.clone()) != new.version.own_words(after.loop_range.clone()) {
            target.has_edited_loop = true;
        }
    }
    Some(target)
}

/// For each call of the old function, where a frame that waits in it can go on.
pub fn targets(sides: [Side; 2]) -> Vec<Option<Target>> {
    let [old, new] = sides.map(Side::function);
    let has_same_parameters = old.parameter_count == new.parameter_count && old.is_vararg == new.is_vararg;
    let target = |(old_call, partner): (&Call, Option<usize>)| {
        target_of(sides, old_call, partner.filter(|_| has_same_parameters)?)
    };
    old.calls.iter().zip(pair_calls(sides)).map(target).collect()
}
