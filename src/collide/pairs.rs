//! Every overlapping pair. Items are sorted along x and dealt into level bands, and each band is swept.
//! The bands come from where the items are, so there is no cell size to tune and far outliers cost nothing.

use glam::DVec2;

use super::{Aabb, Key, Shape, Target, narrow};

/// More pairs than a caller allows.
#[derive(Debug)]
pub struct TooManyPairs;

/// Indices of the overlapping pairs, in the order of a double loop.
pub fn among<Label>(items: &[(Label, Shape)], limit: usize) -> Result<Vec<[u32; 2]>, TooManyPairs> {
    let bounds: Vec<Aabb> = items.iter().map(|(_, shape)| shape.bounds()).collect();
    let borders = band_borders(&bounds);
    let by_left =
        radix_sorted(bounds.iter().zip(0..).map(|(bounds, index)| [ordered_bits(bounds.min.x), index]).collect(), 32);

    let bands_of = |bounds: &Aabb| {
        let first = borders.partition_point(|&border| border <= bounds.min.y);
        (first as u32, (first + borders[first..].iter().take_while(|&&border| border <= bounds.max.y).count()) as u32)
    };
    let spans: Vec<(u32, u32)> = bounds.iter().map(bands_of).collect();
    let mut starts = vec![0; borders.len() + 2];
    spans.iter().for_each(|&(first, last)| (first..=last).for_each(|band| starts[band as usize + 1] += 1));
    (1..starts.len()).for_each(|band| starts[band] += starts[band - 1]);
    let (mut dealt, mut next) = (vec![0; starts[borders.len() + 1]], starts.clone());
    for [_, index] in by_left {
        let (first, last) = spans[index as usize];
        for free in &mut next[first as usize..=last as usize] {
            dealt[*free] = index;
            *free += 1;
        }
    }

    let (mut pairs, mut band_items) = (Vec::new(), Vec::new());
    for band in 0..=borders.len() {
        band_items.clear();
        band_items.extend(dealt[starts[band]..starts[band + 1]].iter().map(|&index| {
            let bounds = bounds[index as usize];
            (
                bounds.min.x as f32,
                bounds.max.x as f32,
                bounds.min.y as f32,
                bounds.max.y as f32,
                index,
                spans[index as usize].0 as usize == band,
            )
        }));
        for (place, &(_, right, top, bottom, a, a_starts_here)) in band_items.iter().enumerate() {
            for &(_, _, other_top, other_bottom, b, b_starts_here) in
                band_items[place + 1..].iter().take_while(|other| other.0 <= right)
            {
                // A pair that shares several bands counts in the first of them.
                if (top <= other_bottom) & (other_top <= bottom) & (a_starts_here | b_starts_here) {
                    let (first, second) = (a.min(b), a.max(b));
                    if narrow::overlaps(&items[first as usize].1, &items[second as usize].1) {
                        pairs.push([first, second]);
                    }
                }
            }
            if pairs.len() > limit {
                return Err(TooManyPairs);
            }
        }
    }
    let mut pairs = radix_sorted(pairs, usize::BITS - items.len().leading_zeros());
    pairs.chunk_by_mut(|a, b| a[0] == b[0]).for_each(|partners| partners.sort_unstable_by_key(|pair| pair[1]));
    Ok(pairs)
}

/// Heights that part the items into bands of like counts, each a few typical items high.
fn band_borders(bounds: &[Aabb]) -> Vec<f64> {
    let stride = (bounds.len().isqrt() / 2).max(8);
    let sample = || bounds.iter().step_by(stride.div_ceil(4));
    let mut heights: Vec<f64> = sample().map(|bounds| bounds.size().y).collect();
    let mut borders: Vec<f64> = sample().map(|bounds| bounds.min.y).collect();
    heights.sort_unstable_by(f64::total_cmp);
    borders.sort_unstable_by(f64::total_cmp);
    let least_height = 3.0 * heights.get(heights.len() / 2).unwrap_or(&0.0);
    let mut borders: Vec<f64> = borders.into_iter().step_by(4).skip(1).collect();
    borders.dedup_by(|later, earlier| *later - *earlier <= least_height);
    borders
}

/// Bits that sort as the number does once rounded to f32. Rounding keeps order, so it loses no overlap.
fn ordered_bits(number: f64) -> u32 {
    let bits = (number as f32).to_bits();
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
