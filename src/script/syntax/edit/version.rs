//! One version of a script, with a hash of each token, so that stretches of two versions can be compared.

use std::{collections::BTreeMap, ops::Range};

use xxhash_rust::xxh3::xxh3_64;

use crate::script::syntax::outline::Outline;

/// Stands for the whole of a nested function.
const NESTED_FUNCTION: u64 = 0;

pub struct Version<'a> {
    pub outline: Outline<'a>,
    /// The name of each local. One that the edit has renamed has its new name, here and in `words`.
    pub names: Vec<&'a [u8]>,
    words: Vec<u64>,
    /// At the opening parenthesis of each function, where that function ends.
    function_ends: Vec<Option<usize>>,
}

pub fn hash(words: &[u64]) -> u64 {
    xxh3_64(bytemuck::cast_slice(words))
}

/// From 0 to 1: the Dice coefficient of two sorted lists.
pub fn similarity(first: &[u64], second: &[u64]) -> f64 {
    let mut shared = 0;
    let mut rest = second;
    for item in first {
        rest = &rest[rest.partition_point(|other| other < item)..];
        if rest.first() == Some(item) {
            shared += 1;
            rest = &rest[1..];
        }
    }
    f64::from(2 * shared) / (first.len() + second.len()).max(1) as f64
}

impl<'a> Version<'a> {
    /// `renames` has the new name of each local that was renamed.
    pub fn new(outline: Outline<'a>, renames: &BTreeMap<usize, &'a [u8]>) -> Version<'a> {
        let mut names: Vec<&[u8]> = outline.locals.iter().map(|local| local.name).collect();
        for (&local, name) in renames {
            names[local] = name;
        }
        let tokens = outline.tokens.iter().zip(&outline.references);
        let words = tokens.map(|(token, local)| xxh3_64(local.map_or(token, |local| names[local]))).collect();
        let mut function_ends = vec![None; outline.tokens.len()];
        for function in &outline.functions[1..] {
            if let Some(end) = function_ends.get_mut(function.body.start.wrapping_sub(1)) {
                *end = Some(function.body.end);
            }
        }
        Version { outline, names, words, function_ends }
    }

    pub fn words(&self, range: Range<usize>) -> &[u64] {
        &self.words[range]
    }

    /// The positions in a range, with only the first of each nested function.
    pub fn own_positions(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |&position: &usize| {
            let function_end = self.function_ends.get(position).copied().flatten();
            Some(function_end.unwrap_or_default().max(position + 1))
        };
        std::iter::successors(Some(range.start), next).take_while(move |&position| position < range.end)
    }

    /// The words in a range, with each nested function as one.
    pub fn own_words(&self, range: Range<usize>) -> Vec<u64> {
        let word_at = |position: usize| {
            if self.function_ends[position].is_some() { NESTED_FUNCTION } else { self.words[position] }
        };
        self.own_positions(range).map(word_at).collect()
    }

    pub fn own_hash(&self, range: Range<usize>) -> u64 {
        hash(&self.own_words(range))
    }
}
