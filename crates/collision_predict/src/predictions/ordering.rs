//! Merges what the threads found into one order that does not depend on who found what.
//!
//! Times are spread evenly enough for a bucket sort, which on 18,000 predictions takes a fifth less
//! time than `radsort` or the standard sort. Beyond 200,000 it is the slowest of the three.

use bevy_ecs::prelude::*;

use crate::bodies::BodyStore;
use crate::geometry::PredictionVector;
use crate::sampling::median;

/// A bucket up to this size is left to the final insertion sort.
const SMALL_BUCKET: u32 = 12;

#[derive(Default)]
pub(super) struct Sorter {
    /// The bits of a time, then a position among all the parts. Times are never negative, so their
    /// bits sort as they do.
    keys: Vec<u64>,
    sorted_keys: Vec<u64>,
    buckets: Vec<u32>,
}

impl Sorter {
    /// Fills `sorted` with the items of all `parts`, by time and then by the ranks of the pair.
    #[inline(never)]
    pub fn soonest_first<P, T: Copy>(
        &mut self,
        parts: &[P],
        items: impl Fn(&P) -> &[T],
        key: impl Fn(&T) -> (f32, Entity, Entity),
        bodies: &BodyStore<impl PredictionVector>,
        sorted: &mut Vec<T>,
    ) {
        self.keys.clear();
        for part in parts {
            let keyed = items(part).iter().zip(self.keys.len() as u64..);
            self.keys.extend(
                keyed.map(|(item, position)| u64::from(key(item).0.to_bits()) << 32 | position),
            );
        }
        sorted.clear();
        if self.keys.is_empty() {
            return;
        }
        self.sort_keys();

        let item = |key: u64| {
            let (mut part, mut position) = (0, key as u32 as usize);
            while position >= items(&parts[part]).len() {
                position -= items(&parts[part]).len();
                part += 1;
            }
            &items(&parts[part])[position]
        };
        let ties = self
            .sorted_keys
            .chunk_by_mut(|one, other| one >> 32 == other >> 32);
        for tied in ties.filter(|tied| tied.len() > 1) {
            let pair = |position: u64| {
                let (_, a, b) = key(item(position));
                [a, b]
            };
            if bodies.has_keys() {
                tied.sort_by_cached_key(|&position| pair(position).map(|body| bodies.rank(body)));
            } else {
                tied.sort_by_cached_key(|&position| {
                    let [a, b] = pair(position).map(|body| u64::from(body.index_u32()));
                    a << 32 | b
                });
            }
        }
        sorted.extend(self.sorted_keys.iter().map(|&key| *item(key)));
    }

    /// A bucket sort: with more buckets than keys, nearly all land in their places at once.
    #[inline(never)]
    fn sort_keys(&mut self) {
        let Self {
            keys,
            sorted_keys: sorted,
            buckets,
        } = self;
        let time = |key: u64| f32::from_bits((key >> 32) as u32);
        let sample = keys
            .iter()
            .step_by(keys.len() / 16 + 1)
            .map(|&key| time(key));
        let typical = median(sample.filter(|time| time.is_normal())).max(f32::MIN_POSITIVE);
        let last = 2 * keys.len();
        // Spreads any range of times, even an endless one, over the buckets.
        let bucket = |key: u64| {
            last.saturating_sub((typical / (typical + time(key)) * last as f32) as u32 as usize)
        };

        buckets.clear();
        buckets.resize(last + 1, 0);
        keys.iter().for_each(|&key| buckets[bucket(key)] += 1);
        let (mut total, mut crowded) = (0, Vec::new());
        for size in buckets.iter_mut() {
            if *size > SMALL_BUCKET {
                crowded.push(total as usize..(total + *size) as usize);
            }
            total += core::mem::replace(size, total);
        }
        sorted.resize(keys.len(), 0);
        for &key in keys.iter() {
            let next = &mut buckets[bucket(key)];
            sorted[*next as usize] = key;
            *next += 1;
        }

        crowded
            .into_iter()
            .for_each(|range| sorted[range].sort_unstable());
        for mut index in 1..sorted.len() {
            while index > 0 && sorted[index - 1] > sorted[index] {
                sorted.swap(index - 1, index);
                index -= 1;
            }
        }
    }
}
