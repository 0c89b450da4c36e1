//! Some bodies' tracks in slices of time.

use super::track::Track;
use crate::geometry::PredictionVector;
use crate::index::{Slices, SlotPair, lower_first, pair_key};
use crate::motion::Path;
use crate::support::completeness::Completeness;
use crate::support::parallel::Workers;
use crate::support::sampling::{median, stride};

pub(crate) struct Sliced<V: PredictionVector> {
    pub slices: Slices<V>,
    /// The slot of each body.
    pub(super) members: Vec<u32>,
    /// What the slices are seen from. It falls as most bodies do, which straightens their paths. It started when
    /// they were made.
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

    /// Slices the `track` of each member's slot, and lists the pairs that may touch, some more than once. It is cut off
    /// past the `most`. The two times are as for [`Slices::rebuild`].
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

    /// Gives `found` the slot of each member that `track` may hit, some more than once, if its velocity may be off
    /// by `spread`. It is cut off if it left out nodes beyond `breadth`.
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

/// Leaves each pair once. In this order, one side of each also comes from memory in turn.
pub(super) fn sort_and_dedup(pairs: &mut Vec<SlotPair>) {
    (pairs.iter_mut()).for_each(|pair| *pair = lower_first(*pair));
    // Those from the cache are in order already, and the stable sort only merges such a run.
    pairs.sort_by_key(|&pair| pair_key(pair));
    pairs.dedup();
}
