//! Puts bodies in an order where neighbours start near each other and end near each other.
//!
//! This is a k-d split on the coordinates of both ends of each path. Every cut falls on a multiple
//! of a power of eight, so the order alone is the shape of the tree. It affects speed alone.

use core::ops::Range;

use super::{Frame, Mover, Workers, frame::CLASSES, node::LANES, resize};
use crate::geometry::PredictionVector;

/// A range this short fits in the cache, and is ordered in one go.
const SHORT_RANGE: usize = 4096;

/// This many bodies tell which way a range is widest.
const SAMPLES: usize = 16;

#[derive(Clone, Copy, Default)]
pub(super) struct Key<V: PredictionVector> {
    /// The start and the end of the path on each axis, as integers that sort like the floats.
    ends: V::PerAxis<[i32; 2]>,
    pub slot: u32,
}

#[derive(Default)]
pub(super) struct Order<V: PredictionVector> {
    pub keys: Vec<Key<V>>,
    /// The ranges of `keys` that are still to be ordered, rising.
    pending: Vec<Range<usize>>,
    classes: Vec<u8>,
}

impl<V: PredictionVector> Order<V> {
    /// Starts over with the active `movers`, grouped by class.
    pub fn begin(&mut self, movers: &[Mover<V>], frame: &Frame<V>) {
        const INACTIVE: u8 = CLASSES as u8;
        resize(&mut self.classes, movers.len());
        for (class, mover) in self.classes.iter_mut().zip(movers) {
            *class = if mover.filter.is_active() {
                frame.class(mover)
            } else {
                INACTIVE
            };
        }

        self.pending.clear();
        let mut total = 0;
        let mut next: [usize; CLASSES] = core::array::from_fn(|class| {
            let start = total;
            total += self
                .classes
                .iter()
                .filter(|&&other| other == class as u8)
                .count();
            self.pending.extend((total > start).then_some(start..total));
            start
        });

        resize(&mut self.keys, total);
        for (slot, (mover, &class)) in movers.iter().zip(&self.classes).enumerate() {
            if let Some(next) = next.get_mut(usize::from(class)) {
                self.keys[*next] = Key::new(slot as u32, mover, frame);
                *next += 1;
            }
        }
    }

    pub fn is_done(&self) -> bool {
        self.pending.is_empty()
    }

    /// Cuts each long range in two, and finishes each short one.
    pub fn advance(&mut self, workers: Workers) {
        let (mut rest, mut passed) = (self.keys.as_mut_slice(), 0);
        let bodies = self.pending.iter().map(Range::len).sum();
        let jobs = self.pending.iter().filter_map(|range| {
            let keys = rest.split_off_mut(..range.end - passed)?;
            let keys = &mut keys[range.start - passed..];
            passed = range.end;
            Some((keys, range.start))
        });
        workers.run(bodies, jobs, |(keys, start)| {
            if keys.len() > SHORT_RANGE {
                split(keys, start);
            } else {
                order_whole(keys, start);
            }
        });

        let cut = self.pending.len();
        for index in 0..cut {
            let range = self.pending[index].clone();
            if let Some(middle) = cut_point(&range).filter(|_| range.len() > SHORT_RANGE) {
                self.pending
                    .extend([range.start..middle, middle..range.end]);
            }
        }
        self.pending.drain(..cut);
    }
}

impl<V: PredictionVector> Key<V> {
    #[inline]
    fn new(slot: u32, mover: &Mover<V>, frame: &Frame<V>) -> Self {
        let start = mover.body.position;
        let end = start + (mover.body.velocity - frame.drift) * frame.span;
        let mut key = Self {
            slot,
            ..Self::default()
        };
        for axis in 0..V::AXES {
            key.ends[axis] = [start[axis], end[axis]].map(|value| flip(value.to_bits() as i32));
        }
        key
    }
}

/// Turns a float's bits into an integer that sorts like the float, and back again.
#[inline]
fn flip(bits: i32) -> i32 {
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}

/// The boundary between the largest nodes inside `range` that is nearest to its middle.
#[inline]
fn cut_point(range: &Range<usize>) -> Option<usize> {
    let highest_difference = (range.start ^ (range.end - 1)).checked_ilog2()?;
    let node_size = 1 << (highest_difference - highest_difference % LANES.ilog2());
    let nearest = (range.start.midpoint(range.end) + node_size / 2) & !(node_size - 1);
    let first = (range.start & !(node_size - 1)) + node_size;
    let last = (range.end - 1) & !(node_size - 1);
    (node_size >= LANES).then(|| nearest.clamp(first, last))
}

fn order_whole<V: PredictionVector>(keys: &mut [Key<V>], start: usize) {
    if let Some(count) = split(keys, start) {
        let (low, high) = keys.split_at_mut(count);
        order_whole(low, start);
        order_whole(high, start + count);
    }
}

/// Cuts across the widest coordinate, and returns how many keys fall below. `None` within a leaf.
fn split<V: PredictionVector>(keys: &mut [Key<V>], start: usize) -> Option<usize> {
    let count = cut_point(&(start..start + keys.len()))? - start;
    let (axis, end) = widest(keys);
    keys.select_nth_unstable_by_key(count, |key| key.ends[axis][end]);
    Some(count)
}

#[inline]
fn widest<V: PredictionVector>(keys: &[Key<V>]) -> (usize, usize) {
    let (mut low, mut high) = (keys[0].ends, keys[0].ends);
    for key in keys.iter().step_by(keys.len().div_ceil(SAMPLES)) {
        for axis in 0..V::AXES {
            for end in 0..2 {
                low[axis][end] = low[axis][end].min(key.ends[axis][end]);
                high[axis][end] = high[axis][end].max(key.ends[axis][end]);
            }
        }
    }
    let float = |sortable: i32| f32::from_bits(flip(sortable) as u32);
    let (mut best, mut best_width) = ((0, 0), 0.0);
    for axis in 0..V::AXES {
        for end in 0..2 {
            let width = float(high[axis][end]) - float(low[axis][end]);
            if width > best_width {
                (best, best_width) = ((axis, end), width);
            }
        }
    }
    best
}
