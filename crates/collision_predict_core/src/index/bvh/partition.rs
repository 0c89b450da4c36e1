//! One partition of a top-down build: a counting sort along the widest coordinate.

use core::ops::Range;

use super::build_params::BuildParams;
use super::lanes::LANES;
use crate::geometry::PredictionVector;
use crate::index::proxy::Proxy;

/// So that a bucket's number is a byte.
const MOST_BUCKETS: usize = 256;

#[derive(Clone, Copy, Default)]
pub(super) struct Key<V: PredictionVector> {
    /// The start and the end of the path, on each axis.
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

/// Working space for cuts.
pub(super) struct Partitioner {
    /// First the size of each bucket, then where its next key goes, and at last where it ends.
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
    /// `start` is the position of `keys` in the whole order.
    pub fn split_to_leaves<V: PredictionVector>(
        &mut self,
        keys: &mut [Key<V>],
        spare: &mut [Key<V>],
        start: usize,
    ) {
        for piece in self
            .split(keys, spare, start)
            .filter(|piece| piece.len() > LANES)
        {
            self.split_to_leaves(
                &mut keys[piece.start - start..piece.end - start],
                spare,
                piece.start,
            );
        }
    }

    /// Arranges `keys` so that their [`pieces`] lie side by side along one coordinate.
    pub fn split<V: PredictionVector>(
        &mut self,
        keys: &mut [Key<V>],
        spare: &mut [Key<V>],
        start: usize,
    ) -> Pieces {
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

        // A cut through a crowded bucket, as beside a far-off cluster, needs a closer look.
        let pieces = pieces(start..start + keys.len());
        if keys.len() > LANES * LANES {
            for piece in pieces.clone() {
                let (from, cut) = (piece.start - start, piece.end - start);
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
        pieces
    }
}

/// Rounds a value from 0 to 255 to the nearest whole number, faster than a saturating cast.
/// Any other value gives some byte.
#[inline(always)]
fn to_byte(value: f32) -> usize {
    const LAST_BIT_IS_ONE: f32 = (1 << 23) as f32;
    usize::from((value + LAST_BIT_IS_ONE).to_bits() as u8)
}

/// The range of one coordinate of the keys.
struct Spread {
    axis: usize,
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
        // Widths order as their bits do. With the coordinate in the lowest, no branch is needed.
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

/// Consecutive ranges of the order.
#[derive(Clone)]
pub(super) struct Pieces {
    rest: Range<usize>,
    size: usize,
}

impl Iterator for Pieces {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        let start = self.rest.start;
        self.rest.start = ((start | (self.size - 1)) + 1).min(self.rest.end);
        (start < self.rest.end).then_some(start..self.rest.start)
    }
}

/// What a cut makes of `range`. Each piece is an aligned power of two, or the part of one in `range`.
///
/// Many pieces at once save passes but come out as thin slabs. Later cuts mend that, so the last
/// cuts make the fewest.
#[inline]
pub(super) fn pieces(range: Range<usize>) -> Pieces {
    let count = match range.len() {
        ..=32 => 2,
        33..=512 => 4,
        513..=4096 => 8,
        _ => 16,
    };
    Pieces {
        size: (range.len().next_power_of_two() / count).max(LANES),
        rest: range,
    }
}
