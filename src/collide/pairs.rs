//! Every overlapping pair. Items are sorted along x and dealt into level bands, and each band is swept.
//! The bands come from where the items are, so there is no cell size to tune and far outliers cost nothing.

use std::ops::Range;

use glam::DVec2;

use super::{Aabb, Key, Shape, Target, narrow};

/// More pairs than a caller allows.
#[derive(Debug)]
pub struct TooManyPairs;

/// Indices of the overlapping pairs, in the order of a double loop.
pub fn among<Label>(items: &[(Label, Shape)], limit: usize) -> Result<Vec<[u32; 2]>, TooManyPairs> {
    let borders = band_borders(items);
    let entries: Vec<Entry> =
        items.iter().zip(0..).map(|((_, shape), index)| Entry::new(shape, index, &borders)).collect();
    let by_left = radix_sorted(entries.iter().map(|entry| [ordered_bits(entry.left), entry.index]).collect(), 32);

    let mut starts = vec![0; borders.len() + 2];
    entries.iter().flat_map(Entry::bands).for_each(|band| starts[band + 1] += 1);
    (1..starts.len()).for_each(|band| starts[band] += starts[band - 1]);
    let (mut dealt, mut next) = (vec![Entry::default(); starts[borders.len() + 1]], starts.clone());
    for [_, index] in by_left {
        let entry = entries[index as usize];
        for free in &mut next[entry.bands()] {
            dealt[*free] = entry;
            *free += 1;
        }
    }

    // The exact test comes after the sort, which has it read the shapes in order, unless room runs short before.
    let overlap = |&[a, b]: &[u32; 2]| narrow::overlaps(&items[a as usize].1, &items[b as usize].1);
    let (mut pairs, mut is_crowded) = (Vec::new(), false);
    for (band, ends) in (0..).zip(starts.windows(2)) {
        let band_entries = &dealt[ends[0]..ends[1]];
        for (index, a) in band_entries.iter().enumerate() {
            for b in band_entries[index + 1..].iter().take_while(|b| b.left <= a.right) {
                // A pair that shares several bands counts in the first of them.
                if (a.top <= b.bottom) & (b.top <= a.bottom) & (a.first_band.max(b.first_band) == band) {
                    pairs.extend(
                        Some([a.index.min(b.index), a.index.max(b.index)]).filter(|pair| !is_crowded || overlap(pair)),
                    );
                }
            }
            if pairs.len() > limit && !std::mem::replace(&mut is_crowded, true) {
                pairs.retain(overlap);
            }
            if pairs.len() > limit {
                return Err(TooManyPairs);
            }
        }
    }
    let mut pairs = radix_sorted(pairs, usize::BITS - items.len().leading_zeros());
    pairs.retain(overlap);
    pairs.chunk_by_mut(|a, b| a[0] == b[0]).for_each(|partners| partners.sort_unstable_by_key(|pair| pair[1]));
    Ok(pairs)
}

/// An item's bounds, small enough for many to stay in the cache. Rounding keeps order, so it loses no overlap.
#[derive(Clone, Copy, Default)]
struct Entry {
    left: f32,
    right: f32,
    top: f32,
    bottom: f32,
    index: u32,
    first_band: u16,
    last_band: u16,
}

impl Entry {
    #[inline]
    fn new(shape: &Shape, index: u32, borders: &[f64]) -> Entry {
        let Aabb { min, max } = shape.bounds();
        let first = borders.partition_point(|&border| border <= min.y);
        let last = first + borders[first..].iter().take_while(|&&border| border <= max.y).count();
        let (left, right, top, bottom) = (min.x as f32, max.x as f32, min.y as f32, max.y as f32);
        Entry { left, right, top, bottom, index, first_band: first as u16, last_band: last as u16 }
    }

    fn bands(&self) -> Range<usize> {
        self.first_band.into()..usize::from(self.last_band) + 1
    }
}

/// Heights that part the items into bands of like counts, each a few typical items high.
fn band_borders<Label>(items: &[(Label, Shape)]) -> Vec<f64> {
    let stride = (items.len().isqrt() / 2).max(8);
    let sample = || items.iter().step_by(stride.div_ceil(4)).map(|(_, shape)| shape.bounds());
    let mut heights: Vec<f64> = sample().map(|bounds| bounds.size().y).collect();
    let mut borders: Vec<f64> = sample().map(|bounds| bounds.min.y).collect();
    heights.sort_unstable_by(f64::total_cmp);
    borders.sort_unstable_by(f64::total_cmp);
    let least_height = 3.0 * heights.get(heights.len() / 2).unwrap_or(&0.0);
    let mut borders: Vec<f64> = borders.into_iter().step_by(4).skip(1).collect();
    borders.dedup_by(|later, earlier| *later - *earlier <= least_height);
    borders.truncate(u16::MAX.into());
    borders
}

/// Bits that sort as the number does.
fn ordered_bits(number: f32) -> u32 {
    let bits = number.to_bits();
    if bits >> 31 == 1 { !bits } else { bits | 1 << 31 }
}

/// Sorted by the low `bits` of each entry's first number.
fn radix_sorted(mut entries: Vec<[u32; 2]>, bits: u32) -> Vec<[u32; 2]> {
    const DIGIT: u32 = 11;
    if entries.len() < 512 {
        entries.sort_unstable();
        return entries;
    }
    let mut sorted = vec![[0; 2]; entries.len()];
    for shift in (0..bits).step_by(DIGIT as usize) {
        let digit = |entry: &[u32; 2]| (entry[0] >> shift) as usize % (1 << DIGIT);
        let (mut next, mut total) = ([0_u32; 1 << DIGIT], 0);
        entries.iter().for_each(|entry| next[digit(entry)] += 1);
        next.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        for entry in &entries {
            sorted[next[digit(entry)] as usize] = *entry;
            next[digit(entry)] += 1;
        }
        std::mem::swap(&mut entries, &mut sorted);
    }
    entries
}

/// Each overlapping pair of an item and something in `other`, in the order of a double loop.
pub fn between(items: &[(Key, Shape)], other: &mut Target, limit: usize) -> Result<Vec<[Key; 2]>, TooManyPairs> {
    other.prepare_for(items.len());
    let mut pairs = Vec::new();
    for (key, shape) in items {
        let start = pairs.len();
        other.within(&shape.bounds(), |other_key, other_shape| {
            if narrow::overlaps(shape, other_shape) {
                pairs.push([*key, other_key]);
            }
        });
        pairs[start..].sort_unstable();
        if pairs.len() > limit {
            return Err(TooManyPairs);
        }
    }
    Ok(pairs)
}

/// Pushes each overlapping pair apart in turn, half each. Returns how far each item moved.
pub fn separate(items: &mut [(Key, Shape)], limit: usize) -> Result<Vec<DVec2>, TooManyPairs> {
    let mut moves = vec![DVec2::ZERO; items.len()];
    for pair in among(items, limit)? {
        let [a, b] = pair.map(|index| index as usize);
        let Some(hit) = narrow::contact(&items[a].1, &items[b].1) else { continue };
        let share = if items[a].0.item.fixed || items[b].0.item.fixed { 1.0 } else { 0.5 };
        for (index, sign) in [(a, 1.0), (b, -1.0)] {
            if !items[index].0.item.fixed {
                let push = hit.normal * (hit.depth * share * sign);
                items[index].1.shift(push);
                moves[index] += push;
            }
        }
    }
    Ok(moves)
}
