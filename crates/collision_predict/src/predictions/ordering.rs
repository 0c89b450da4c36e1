//! Merges what the threads found into one order that does not depend on who found what.

use bevy_ecs::prelude::*;

use crate::bodies::BodyStore;
use crate::buffers::prefetch;
use crate::geometry::PredictionVector;

/// An item is fetched this many places before it is copied.
const AHEAD: usize = 16;

#[derive(Default)]
pub(super) struct Sorter {
    /// The bits of a time, and a position among all the parts. Times are never negative, so their
    /// bits sort as they do.
    keys: Vec<[u32; 2]>,
    /// By position: the indices of the pair's entities.
    indices: Vec<u64>,
}

impl Sorter {
    /// Fills `sorted` with the items of all `parts`, by time and then by the ranks of the pair.
    #[inline(never)]
    pub fn soonest_first<T: Copy>(
        &mut self,
        parts: &[&[T]],
        key: impl Fn(&T) -> (f32, [Entity; 2]),
        bodies: &BodyStore<impl PredictionVector>,
        sorted: &mut Vec<T>,
    ) {
        let Self { keys, indices } = self;
        keys.clear();
        indices.clear();
        for part in parts {
            indices.reserve(part.len());
            keys.extend(part.iter().map(&key).map(|(time, [a, b])| {
                indices.push(u64::from(a.index_u32()) << 32 | u64::from(b.index_u32()));
                [time.to_bits(), indices.len() as u32 - 1]
            }));
        }
        sort_by_time(keys);

        let item = |position: u32| {
            let (mut part, mut position) = (parts[0], position as usize);
            // Which thread found it is a toss-up, so this has no branch.
            for &next in &parts[1..] {
                let later = (next, position.wrapping_sub(part.len()));
                (part, position) = core::hint::select_unpredictable(
                    position < part.len(),
                    (part, position),
                    later,
                );
            }
            &part[position]
        };
        let ties = keys.chunk_by_mut(|one, other| one[0] == other[0]);
        for tied in ties.filter(|tied| tied.len() > 1) {
            if bodies.has_keys() {
                tied.sort_by_cached_key(|&[_, position]| {
                    key(item(position)).1.map(|body| bodies.rank(body))
                });
            } else {
                sort_by_indices(tied, indices);
            }
        }
        sorted.clear();
        sorted.extend(keys.iter().zip(AHEAD..).map(|(&[_, position], coming)| {
            (keys.get(coming))
                .inspect(|&&[_, position]| prefetch(core::slice::from_ref(item(position)), 0));
            *item(position)
        }));
    }
}

/// Below this many, a radix sort spends longer on its tables than another on the whole.
const FEWEST_FOR_RADIX: usize = 128;

#[inline(never)]
fn sort_by_time(keys: &mut [[u32; 2]]) {
    match keys.len() {
        ..FEWEST_FOR_RADIX => keys.sort_unstable_by_key(|&[time, _]| time),
        _ => radsort::sort_by_key(keys, |&[time, _]| time),
    }
}

#[inline(never)]
fn sort_by_indices(tied: &mut [[u32; 2]], indices: &[u64]) {
    tied.sort_unstable_by_key(|&[_, position]| indices[position as usize]);
}
