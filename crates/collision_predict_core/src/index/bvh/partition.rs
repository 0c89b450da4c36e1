//! One partition of a top-down build: a counting sort along the widest coordinate.

use core::ops::Range;

use super::build_params::BuildParams;
use super::lanes::LANES;
use crate::geometry::PredictionVector;
use crate::index::proxy::Proxy;

/// With at most this many buckets, a bucket's number fits in a byte.
const MOST_BUCKETS: usize = 256;

/// What the build sorts a proxy by, and the proxy's slot.
#[derive(Clone, Copy, Default)]
pub(super) struct Key<V: PredictionVector> {
    /// The proxy's coordinate at the start and at the end of the span, on each axis.
    ends: V::PerAxis<[f32; 2]>,
    pub slot: u32,
}

impl<V: PredictionVector> Key<V> {
    #[inline(always)]
    pub fn new(slot: u32, proxy: &Proxy<V>, params: &BuildParams<V>) -> Self {
        let start = proxy.ball.position;
        let end = start + (proxy.ball.velocity - params.common_velocity) * params.span;
        let mut key = Self {
            slot,
            ..Self::default()
        };
        for axis in 0..V::AXES {
            key.ends[axis] = [start[axis], end[axis]];
        }
        key
    }
}

/// The scratch space for splitting a range of keys.
pub(super) struct Partitioner {
    /// During a split this holds first the size of each bucket, then the index for its next key, and finally the index of its
    /// end.
    buckets: [u32; MOST_BUCKETS],
}

impl Default for Partitioner {
    fn default() -> Self {
        Self {
            buckets: [0; MOST_BUCKETS],
        }
    }
}

impl Partitioner {
    /// Splits `keys` recursively until each part fits in a leaf. `start` is the index of `keys[0]` among all the tree's keys.
    pub fn split_to_leaves<V: PredictionVector>(
        &mut self,
        keys: &mut [Key<V>],
        spare: &mut [Key<V>],
        start: usize,
    ) {
        for part in self
            .split(keys, spare, start)
            .filter(|part| part.len() > LANES)
        {
            self.split_to_leaves(
                &mut keys[part.start - start..part.end - start],
                spare,
                part.start,
            );
        }
    }

    /// Reorders `keys` so that their [`parts`] follow one another along the widest coordinate, and returns those parts. `start`
    /// is the index of `keys[0]` among all the tree's keys, and `spare` is scratch space.
    pub fn split<V: PredictionVector>(
        &mut self,
        keys: &mut [Key<V>],
        spare: &mut [Key<V>],
        start: usize,
    ) -> Parts {
        let Spread {
            axis,
            end,
            low,
            width,
        } = Spread::widest(keys);
        let used = keys.len().min(MOST_BUCKETS);
        let scale = (used - 1) as f32 / width;
        let bucket = |key: &Key<V>| to_byte((key.ends[axis][end] - low) * scale);

        let spare = &mut spare[..keys.len()];
        self.buckets[..used].fill(0);
        for (key, copy) in keys.iter().zip(spare.iter_mut()) {
            *copy = *key;
            self.buckets[bucket(key).min(used - 1)] += 1;
        }
        let mut total = 0;
        for size in &mut self.buckets[..used] {
            total += core::mem::replace(size, total);
        }
        for key in spare.iter() {
            let next = &mut self.buckets[bucket(key).min(used - 1)];
            keys[*next as usize] = *key;
            *next += 1;
        }

        // The keys within a bucket are unsorted, and one bucket may hold most of them if a few are far away. So a bucket that
        // straddles the end of a part is partitioned exactly.
        let parts = parts(start..start + keys.len());
        if keys.len() > LANES * LANES {
            for part in parts.clone() {
                let (from, cut) = (part.start - start, part.end - start);
                let ends = &self.buckets[..used];
                let index = ends.partition_point(|&end| end as usize <= cut);
                let Some(&to) = ends.get(index) else { break };
                let from = ends[..index]
                    .last()
                    .map_or(0, |&end| end as usize)
                    .max(from);
                keys[from..to as usize].select_nth_unstable_by(cut - from, |a, b| {
                    a.ends[axis][end].total_cmp(&b.ends[axis][end])
                });
            }
        }
        parts
    }
}

/// Rounds a value from 0 to 255 to the nearest whole number, faster than a saturating cast. Any other value gives an arbitrary
/// byte.
#[inline(always)]
fn to_byte(value: f32) -> usize {
    const LAST_BIT_IS_ONE: f32 = (1 << 23) as f32;
    usize::from((value + LAST_BIT_IS_ONE).to_bits() as u8)
}

/// The range of one coordinate of the keys.
struct Spread {
    axis: usize,
    /// 0 for the coordinate at the start of the span, and 1 for the coordinate at its end.
    end: usize,
    low: f32,
    width: f32,
}

impl Spread {
    #[inline(always)]
    fn widest<V: PredictionVector>(keys: &[Key<V>]) -> Self {
        let (mut low, mut high) = (keys[0].ends, keys[0].ends);
        for key in keys {
            for axis in 0..V::AXES {
                for end in 0..2 {
                    let (value, low, high) = (
                        key.ends[axis][end],
                        &mut low[axis][end],
                        &mut high[axis][end],
                    );
                    *low = if *low < value { *low } else { value };
                    *high = if *high > value { *high } else { value };
                }
            }
        }
        // Floats that are not negative sort as their bits do. With the coordinate's index in the lowest bits, finding the widest
        // needs no branch.
        let width = |index: usize| high[index / 2][index % 2] - low[index / 2][index % 2];
        let ranked = (0..2 * V::AXES).map(|index| width(index).to_bits() & !7 | index as u32);
        let index = (ranked.fold(0, u32::max) & 7) as usize;
        let (axis, end) = (index / 2, index % 2);
        Self {
            axis,
            end,
            low: low[axis][end],
            width: width(index),
        }
    }
}

/// An iterator over the consecutive ranges of keys that a split makes.
#[derive(Clone)]
pub(super) struct Parts {
    rest: Range<usize>,
    size: usize,
}

impl Iterator for Parts {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        let start = self.rest.start;
        self.rest.start = ((start | (self.size - 1)) + 1).min(self.rest.end);
        (start < self.rest.end).then_some(start..self.rest.start)
    }
}

/// The ranges that one split divides `range` into. Each is an aligned block whose size is a power of two, clipped to `range`.
///
/// Splitting many ways at once saves passes, but makes thin slabs. Later splits along other coordinates correct that, so the last
/// splits make the fewest parts.
#[inline]
pub(super) fn parts(range: Range<usize>) -> Parts {
    let count = match range.len() {
        ..=32 => 2,
        33..=512 => 4,
        513..=4096 => 8,
        _ => 16,
    };
    Parts {
        size: (range.len().next_power_of_two() / count).max(LANES),
        rest: range,
    }
}
