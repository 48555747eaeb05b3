//! Pairs the functions of two versions of a script. Running the wrong code is worse than running old code, so a
//! function whose partner is unclear gets none.
//!
//! The children of each pair are matched in passes, from the surest evidence to the weakest:
//! 1. A name, or a label with strings such as `button("Play", ...)`, that only one function has in each version.
//! 2. The same text.
//! 3. The same label and strings, and a text that is clearly more alike than any other's.
//! 4. The same label and strings, at the same position between two functions that are paired.
//!
//! What is left may have moved to another parent, and is matched across the file by its text.

use std::collections::{BTreeMap, HashMap};

use super::version::{Version, hash, similarity};
use crate::script::syntax::{lexer::is_string, outline::Role};

const MIN_SIMILARITY: f64 = 0.5;
/// How much more alike a partner has to be than the next best.
const MIN_LEAD: f64 = 0.1;
/// Comparing every pair takes quadratic time, so a larger group is matched only by position.
const MAX_GROUP_PAIRS: usize = 2500;

/// Hashes of what a function can be recognised by.
struct Keys {
    is_named: bool,
    label: u64,
    /// The strings in its context, if there are any.
    strings: Option<u64>,
    context: u64,
    body: u64,
}

impl Keys {
    fn caption(&self) -> u64 {
        hash(&[self.label, self.strings.unwrap_or_default()])
    }
}

type KeyFunction = fn(&Keys) -> Option<u64>;
/// Some functions of the old version, and some of the new.
type Group = [Vec<usize>; 2];

fn keys_of(version: &Version) -> Vec<Keys> {
    let mut contexts = HashMap::new();
    let mut keys = Vec::new();
    for function in &version.outline.functions {
        let (context, strings) = *contexts.entry(function.context.clone()).or_insert_with(|| {
            let positions = version.own_positions(function.context.clone());
            let strings = positions.filter(|&position| is_string(version.outline.tokens[position]));
            let strings: Vec<u64> = strings.map(|position| version.own_hash(position..position + 1)).collect();
            (version.own_hash(function.context.clone()), (!strings.is_empty()).then(|| hash(&strings)))
        });
        let label: Vec<u64> = function.label.iter().map(|part| version.own_hash(part.clone())).collect();
        let body = hash(version.words(function.body.clone()));
        keys.push(Keys { is_named: function.role == Role::Named, label: hash(&label), strings, context, body });
    }
    keys
}

struct Matcher<'a> {
    versions: [&'a Version<'a>; 2],
    keys: [Vec<Keys>; 2],
    /// For each function of either version, its partner in the other.
    partners: [Vec<Option<usize>>; 2],
    /// Pairs whose children have yet to be matched.
    pending: Vec<[usize; 2]>,
}

impl Matcher<'_> {
    fn pair(&mut self, old: usize, new: usize) {
        if self.partners[0][old].is_none() && self.partners[1][new].is_none() {
            self.partners[0][old] = Some(new);
            self.partners[1][new] = Some(old);
            self.pending.push([old, new]);
        }
    }

    fn unpaired(&self, all: &Group) -> Group {
        [0, 1].map(|side| all[side].iter().copied().filter(|&it| self.partners[side][it].is_none()).collect())
    }

    fn groups(&self, all: &Group, key_of: KeyFunction) -> Vec<Group> {
        let mut groups: BTreeMap<u64, Group> = BTreeMap::new();
        for (side, functions) in all.iter().enumerate() {
            for &function in functions {
                if let Some(key) = key_of(&self.keys[side][function]) {
                    groups.entry(key).or_default()[side].push(function);
                }
            }
        }
        groups.into_values().collect()
    }

    fn pair_unique(&mut self, all: &Group, key_of: KeyFunction) {
        for [olds, news] in self.groups(all, key_of) {
            if let (&[old], &[new]) = (&olds[..], &news[..]) {
                self.pair(old, new);
            }
        }
    }

    /// The sorted pairs of neighbouring words in a function, and the hash of its context.
    fn bigrams(&self, side: usize, function: usize) -> Vec<u64> {
        let version = self.versions[side];
        let words = version.words(version.outline.functions[function].body.clone());
        let mut bigrams: Vec<u64> = words.windows(2).map(hash).collect();
        bigrams.push(self.keys[side][function].context);
        bigrams.sort_unstable();
        bigrams
    }

    /// How alike each old function of a group is to each new one, unless the group is too large.
    fn scores(&self, [olds, news]: &Group) -> Option<Vec<Vec<f64>>> {
        if olds.len() * news.len() > MAX_GROUP_PAIRS {
            return None;
        }
        let new_bigrams: Vec<_> = news.iter().map(|&new| self.bigrams(1, new)).collect();
        let row_of = |&old: &usize| {
            let bigrams = self.bigrams(0, old);
            new_bigrams.iter().map(|other| similarity(&bigrams, other)).collect()
        };
        Some(olds.iter().map(row_of).collect())
    }

    fn pair_similar(&mut self, all: &Group) {
        for group in self.groups(&self.unpaired(all), |keys| Some(keys.caption())) {
            let Some(scores) = self.scores(&group) else { continue };
            for (row, &old) in group[0].iter().enumerate() {
                for (column, &new) in group[1].iter().enumerate() {
                    let score = scores[row][column];
                    if score >= MIN_SIMILARITY && score >= best_rival(&scores, row, column) + MIN_LEAD {
                        self.pair(old, new);
                    }
                }
            }
        }
    }

    fn pair_by_position(&mut self, siblings: &Group) {
        // Each gap goes by the pair before it and the pair after it, as functions of the new version.
        let mut gaps: BTreeMap<[Option<usize>; 2], Group> = BTreeMap::new();
        for (side, functions) in siblings.iter().enumerate() {
            let mut before = None;
            let mut gap = Vec::new();
            for &function in functions {
                let Some(partner) = self.partners[side][function] else {
                    gap.push(function);
                    continue;
                };
                let after = Some(if side == 0 { partner } else { function });
                gaps.entry([before, after]).or_default()[side] = std::mem::take(&mut gap);
                before = after;
            }
            gaps.entry([before, None]).or_default()[side] = gap;
        }
        for gap in gaps.values() {
            for group in self.groups(gap, |keys| Some(keys.caption())) {
                if group[0].len() == group[1].len()
                    && self.scores(&group).is_none_or(|scores| is_best_in_order(&scores))
                {
                    self.pair_in_order(&group);
                }
            }
        }
    }

    fn pair_in_order(&mut self, [olds, news]: &Group) {
        for (&old, &new) in olds.iter().zip(news) {
            self.pair(old, new);
        }
    }

    fn pair_siblings(&mut self, siblings: &Group) {
        self.pair_unique(siblings, |keys| keys.is_named.then_some(keys.label));
        self.pair_unique(siblings, |keys| keys.strings.map(|_| keys.caption()));
        for twins in self.groups(&self.unpaired(siblings), |keys| Some(hash(&[keys.label, keys.context, keys.body]))) {
            if twins[0].len() == twins[1].len() {
                self.pair_in_order(&twins);
            }
        }
        self.pair_by_text(siblings);
        self.pair_similar(siblings);
        self.pair_by_position(siblings);
    }

    fn pair_by_text(&mut self, all: &Group) {
        self.pair_unique(&self.unpaired(all), |keys| Some(hash(&[keys.label, keys.body])));
        self.pair_unique(&self.unpaired(all), |keys| Some(keys.body));
    }

    fn pair_children(&mut self) {
        while let Some(parents) = self.pending.pop() {
            let children = [0, 1].map(|side| self.versions[side].outline.functions[parents[side]].children.clone());
            self.pair_siblings(&children);
        }
    }
}

/// The highest other score in a row or a column.
fn best_rival(scores: &[Vec<f64>], row: usize, column: usize) -> f64 {
    let in_row = (0..scores[row].len()).filter(|&other| other != column).map(|other| scores[row][other]);
    let in_column = (0..scores.len()).filter(|&other| other != row).map(|other| scores[other][column]);
    in_row.chain(in_column).fold(0.0, f64::max)
}

/// Whether no two partners would be more alike the other way round.
fn is_best_in_order(scores: &[Vec<f64>]) -> bool {
    let is_best = |a: usize, b: usize| scores[a][a] + scores[b][b] >= scores[a][b] + scores[b][a];
    (0..scores.len()).all(|a| (0..a).all(|b| is_best(a, b)))
}

/// For each old function, the new one that it has become.
pub fn pair(old: &Version, new: &Version) -> Vec<Option<usize>> {
    let versions = [old, new];
    let partners = versions.map(|version| vec![None; version.outline.functions.len()]);
    let mut matcher = Matcher { versions, keys: versions.map(keys_of), partners, pending: Vec::new() };
    matcher.pair(0, 0);
    matcher.pair_children();

    let everything = versions.map(|version| (0..version.outline.functions.len()).collect());
    matcher.pair_by_text(&everything);
    matcher.pair_children();
    matcher.pair_similar(&everything);
    matcher.pair_children();
    let [partners, _] = matcher.partners;
    partners
}
