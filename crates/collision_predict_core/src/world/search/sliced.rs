//! Cuts the tracks of a set of bodies into slices of time, and translates between their slots and the slices' indices.

use super::track::Track;
use crate::geometry::PredictionVector;
use crate::index::{Slices, SlotPair, lower_first, pair_key};
use crate::motion::Path;
use crate::support::completeness::Completeness;
use crate::support::parallel::Workers;
use crate::support::sampling::{median, stride};

/// The slices of some bodies' tracks.
pub(crate) struct Sliced<V: PredictionVector> {
    pub slices: Slices<V>,
    /// The slot of the body at each index in the slices.
    pub(super) members: Vec<u32>,
    /// The frame of reference of the slices. It accelerates as most bodies do, which straightens their paths. Its start is the
    /// time at which the slices were made.
    pub(super) frame: Path<V::Wide>,
}

impl<V: PredictionVector> Sliced<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            slices: Slices::new(workers),
            members: Vec::new(),
            frame: Path::straight(V::Wide::default()),
        }
    }

    /// Slices the `track` of each member, and lists the pairs that may touch, some of them more than once. The search is cut off
    /// past `most` pairs. `until` holds the two times that [`Slices::rebuild`] takes.
    pub(super) fn rebuild<'a>(
        &mut self,
        until: [f64; 2],
        track: &(dyn Fn(u32) -> Track<'a, V> + Sync),
        most: usize,
        pairs: &mut Vec<SlotPair>,
    ) -> Completeness {
        let members = &self.members;
        let sample = members.iter().step_by(stride(members.len()));
        let sample: Vec<_> = sample
            .map(|&slot| track(slot).path.parabola().unwrap_or_default().acceleration)
            .collect();
        let mut common = V::Wide::default();
        (0..V::AXES).for_each(|axis| {
            common[axis] = median(sample.iter().map(|own| own[axis] as f32)).into()
        });
        self.frame = Path::accelerating(V::Wide::default(), common);

        pairs.clear();
        let chord = |index: usize, span| track(members[index]).chord(&self.frame, span);
        let completeness = self
            .slices
            .rebuild(members.len(), until, chord, most, pairs);
        (pairs.iter_mut()).for_each(|pair| *pair = pair.map(|index| members[index as usize]));
        completeness
    }

    /// Calls `found` with the slot of each member that `track` may hit, if its velocity may be off by `spread`. Some are found
    /// more than once. The search is cut off if it had to leave out nodes beyond its `breadth`.
    pub(super) fn query(
        &self,
        track: &Track<V>,
        spread: f32,
        breadth: usize,
        found: &mut dyn FnMut(u32),
    ) -> Completeness {
        let mut completeness = Completeness::Whole;
        for (slice, span) in self.slices.spans().enumerate() {
            let span = span.map(|time| time + self.frame.start);
            track.chords(&self.frame, span, span[0], spread, &mut |proxy, during| {
                let found = &mut |index: u32| found(self.members[index as usize]);
                completeness |= self
                    .slices
                    .query(slice, proxy, during, breadth, found)
                    .into();
            });
        }
        completeness
    }
}

/// Sorts the pairs and removes duplicates. The order also lets the tester read each pair's first body sequentially from memory.
pub(super) fn sort_and_dedup(pairs: &mut Vec<SlotPair>) {
    (pairs.iter_mut()).for_each(|pair| *pair = lower_first(*pair));
    // The pairs from the cache are already in order, and a stable sort only has to merge such a run.
    pairs.sort_by_key(|&pair| pair_key(pair));
    pairs.dedup();
}
