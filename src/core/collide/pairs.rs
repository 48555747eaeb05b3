//! Every overlapping pair. Items are sorted along x and dealt into level bands, and each band is swept.
//! The bands come from where the items are, so there is no cell size to tune and far outliers cost nothing.

use glam::{DVec2, Vec4};

use super::{Aabb, Key, Shape, Target, narrow};

/// More pairs than a caller allows.
#[derive(Debug)]
pub struct TooManyPairs;

/// Indices of the overlapping pairs, in the order of a double loop.
pub fn among<Label>(items: &[(Label, Shape)], limit: usize) -> Result<Vec<[u32; 2]>, TooManyPairs> {
    let borders = band_borders(items);
    let entries: Vec<Entry> =
        items.iter().zip(0..).map(|((_, shape), index)| Entry::new(shape, index, &borders)).collect();
    let (dealt, starts) = dealt(&entries, borders.len() + 1);

    // The exact test comes after the sort, which has it read the shapes in order, unless room runs short before.
    let overlap = |&[a, b]: &[u32; 2]| narrow::overlaps(&items[a as usize].1, &items[b as usize].1);
    // Whether two items meet is too hard for the processor to guess. So each pair is written, and only some are
    // counted.
    let mut pairs = vec![[0; 2]; items.len() + GROUP];
    let mut count = 0;
    let mut tested = None;
    for (band, ends) in (0..).zip(starts.windows(2)) {
        let band_entries = &dealt[ends[0]..ends[1]];
        for (index, a) in band_entries[..band_entries.len() - GROUP].iter().enumerate() {
            let reach = -Vec4::new(a.edges.z, a.edges.w, a.edges.x, a.edges.y);
            for group in band_entries[index + 1..].as_chunks::<GROUP>().0 {
                if count + GROUP > pairs.len() {
                    pairs.resize(2 * pairs.len(), [0; 2]);
                }
                for b in group {
                    pairs[count] = [a.index.min(b.index), a.index.max(b.index)];
                    // A pair that shares several bands counts in the first of them.
                    count += usize::from(b.edges.cmple(reach).all() & (a.first_band.max(b.first_band) == band));
                }
                if group[GROUP - 1].edges.x > reach.x {
                    break;
                }
            }
            if count > limit || tested.is_some() {
                let first = tested.unwrap_or(0);
                count = *tested.insert(first + keep(&mut pairs[first..count], overlap));
            }
            if count > limit {
                return Err(TooManyPairs);
            }
        }
    }
    pairs.truncate(count);
    let mut pairs = radix_sorted(pairs, usize::BITS - items.len().leading_zeros());
    let count = keep(&mut pairs, overlap);
    pairs.truncate(count);
    for partners in pairs.chunk_by_mut(|a, b| a[0] == b[0]) {
        partners.sort_unstable_by_key(|pair| pair[1]);
    }
    Ok(pairs)
}

/// Moves the pairs that pass to the front, and returns how many they are.
#[inline]
fn keep(pairs: &mut [[u32; 2]], passes: impl Fn(&[u32; 2]) -> bool) -> usize {
    (0..pairs.len()).fold(0, |count, index| {
        pairs[count] = pairs[index];
        count + usize::from(passes(&pairs[count]))
    })
}

/// The sweep tests this many entries at a time.
const GROUP: usize = 3;

/// An item's bounds, small enough for many to stay in the cache. Rounding keeps order, so it loses no overlap.
#[derive(Clone, Copy)]
struct Entry {
    /// The left and the top, and then the right and the bottom negated, so that one comparison tests them all.
    edges: Vec4,
    index: u32,
    first_band: u16,
    last_band: u16,
}

impl Entry {
    /// It meets nothing, and lies to the right of all.
    const NONE: Entry =
        Entry { edges: Vec4::new(f32::INFINITY, f32::NAN, 0.0, 0.0), index: 0, first_band: 0, last_band: 0 };

    #[inline]
    fn new(shape: &Shape, index: u32, borders: &[f64]) -> Entry {
        let Aabb { min, max } = shape.bounds();
        let first = borders.partition_point(|&border| border <= min.y);
        let reaches = |band: usize| borders.get(band).is_some_and(|&border| border <= max.y);
        let mut last = first + usize::from(reaches(first));
        while reaches(last) {
            last += 1;
        }
        let edges = Vec4::new(min.x as f32, min.y as f32, -max.x as f32, -max.y as f32);
        Entry { edges, index, first_band: first as u16, last_band: last as u16 }
    }
}

/// The entries of each band from left to right, and then `GROUP` that are none; and where each band starts.
fn dealt(entries: &[Entry], bands: usize) -> (Vec<Entry>, Vec<usize>) {
    let mut changes = vec![0_isize; bands + 1];
    for entry in entries {
        changes[usize::from(entry.first_band)] += 1;
        changes[usize::from(entry.last_band) + 1] -= 1;
    }
    let mut starts = vec![0];
    let mut count = 0;
    for (band, change) in changes[..bands].iter().enumerate() {
        count += change;
        starts.push(starts[band] + count as usize + GROUP);
    }
    let mut dealt = vec![Entry::NONE; starts[bands] + 1];
    let mut next = starts.clone();
    for [_, index] in radix_sorted(entries.iter().map(|entry| [ordered_bits(entry.edges.x), entry.index]).collect(), 32)
    {
        let entry = entries[index as usize];
        let first = usize::from(entry.first_band);
        let last = usize::from(entry.last_band);
        // The second band is always written to, and counts it only if the entry is in it.
        for band in first..=last.max(first + 1) {
            dealt[next[band]] = entry;
            next[band] += usize::from(band <= last);
        }
    }
    for end in next {
        dealt[end] = Entry::NONE;
    }
    (dealt, starts)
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
        let mut next = [0_u32; 1 << DIGIT];
        let mut total = 0;
        for entry in entries.iter() {
            next[digit(entry)] += 1;
        }
        for count in next.iter_mut() {
            total += std::mem::replace(count, total);
        }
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
