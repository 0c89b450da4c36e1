//! Puts bodies in an order where neighbours start near each other and end near each other.
//!
//! This is a k-d split on the coordinates of both ends of each path. Every cut falls on a multiple
//! of a power of eight, so the order alone is the shape of the tree. It affects speed alone.

use core::ops::Range;

use super::{
    Frame, Mover, Workers,
    frame::CLASSES,
    resize,
    split::{Key, Splitter, pieces},
    tree::Source,
};
use crate::geometry::PredictionVector;

/// A range this short fits in the cache, and is ordered in one go.
const SHORT_RANGE: usize = 2048;

#[derive(Default)]
pub(super) struct Order<V: PredictionVector> {
    pub keys: Vec<Key<V>>,
    spare: Vec<Key<V>>,
    /// The ranges of `keys` that are still to be ordered, rising.
    pending: Vec<Range<usize>>,
    classes: Vec<u8>,
}

impl<V: PredictionVector> Order<V> {
    /// Starts over with the active bodies of `source`, grouped by class.
    pub fn begin(
        &mut self,
        source: &Source<impl Fn(usize) -> u32 + Sync, impl Fn(u32) -> Mover<V> + Sync>,
        frame: &Frame<V>,
        workers: Workers,
    ) {
        const INACTIVE: u8 = CLASSES as u8;
        const JOB: usize = 4096;
        resize(&mut self.classes, source.len);
        resize(&mut self.keys, source.len);
        resize(&mut self.spare, source.len);
        let jobs = self
            .keys
            .chunks_mut(JOB)
            .zip(self.classes.chunks_mut(JOB))
            .zip((0..).step_by(JOB));
        workers.run(source.len / 4, jobs, |((keys, classes), first)| {
            for ((key, class), index) in keys.iter_mut().zip(classes).zip(first..) {
                let slot = (source.slot)(index);
                let mover = &(source.mover)(slot);
                *key = Key::new(slot, mover, frame);
                *class = if mover.filter.is_active() {
                    frame.class(mover)
                } else {
                    INACTIVE
                };
            }
        });

        self.pending.clear();
        let mut total = 0;
        let mut next: [usize; CLASSES] = core::array::from_fn(|class| {
            let start = total;
            if total < source.len {
                total += count(&self.classes, class as u8);
            }
            self.pending.extend((total > start).then_some(start..total));
            start
        });
        if self.pending.len() > 1 || total < source.len {
            for (key, &class) in self.keys.iter().zip(&self.classes) {
                if let Some(next) = next.get_mut(usize::from(class)) {
                    self.spare[*next] = *key;
                    *next += 1;
                }
            }
            core::mem::swap(&mut self.keys, &mut self.spare);
            self.keys.truncate(total);
        }
    }

    /// Orders everything that is left, a round of cuts at a time.
    pub fn finish(&mut self, workers: Workers) {
        while !self.pending.is_empty() {
            let (mut keys, mut spare, mut passed) = (&mut self.keys[..], &mut self.spare[..], 0);
            let jobs = self.pending.iter().filter_map(|range| {
                let (skip, take) = (range.start - passed, range.end - passed);
                passed = range.end;
                let (keys, spare) = (keys.split_off_mut(..take)?, spare.split_off_mut(..take)?);
                Some((&mut keys[skip..], &mut spare[skip..], range.start))
            });
            let bodies = self.pending.iter().map(Range::len).sum::<usize>();
            let worth = if self.pending.len() > 1 { bodies } else { 0 };
            workers.run(worth, jobs, |(keys, spare, start)| {
                advance(keys, spare, start)
            });

            let done = self.pending.len();
            for index in 0..done {
                self.queue_pieces(self.pending[index].clone());
            }
            self.pending.drain(..done);
        }
    }

    /// Does a little of the work, and returns what share of it that was. `None` when all is done.
    pub fn step(&mut self) -> Option<f32> {
        let range = self.pending.pop()?;
        advance(
            &mut self.keys[range.clone()],
            &mut self.spare[range.clone()],
            range.start,
        );
        let share = range.len() as f32 / self.keys.len() as f32;
        let weight = if range.len() > SHORT_RANGE { 0.15 } else { 0.7 };
        self.queue_pieces(range);
        Some(share * weight)
    }

    fn queue_pieces(&mut self, range: Range<usize>) {
        if range.len() > SHORT_RANGE {
            self.pending.extend(pieces(range));
        }
    }
}

/// Cuts a long range once, or finishes a short one.
fn advance<V: PredictionVector>(keys: &mut [Key<V>], spare: &mut [Key<V>], start: usize) {
    let mut splitter = Splitter::default();
    if keys.len() > SHORT_RANGE {
        splitter.split(keys, spare, start);
    } else {
        splitter.split_to_leaves(keys, spare, start);
    }
}

/// Counts in bytes, so that the compiler can do many at once.
fn count(classes: &[u8], class: u8) -> usize {
    let in_chunk = |chunk: &[u8]| {
        chunk
            .iter()
            .map(|&other| u8::from(other == class))
            .sum::<u8>()
    };
    classes
        .chunks(128)
        .map(|chunk| usize::from(in_chunk(chunk)))
        .sum()
}
