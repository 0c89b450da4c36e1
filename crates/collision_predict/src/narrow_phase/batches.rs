//! Tests the pairs that the broad phase offers: the usual kind of hit in vector batches, the rest alone.

use fearless_simd::Level;

use crate::bodies::BodyRecord;
use crate::broad_phase::SlotPair;
use crate::geometry::{BATCH, Batch, Encounter, PredictionVector, Touching};
use crate::predictions::{PredictedCollision, PredictedNearMiss, Unsorted};
use crate::settings::CheckedSettings;

/// One thread's tester, and what it has found. Aligned so that threads never write to the same cache line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct PairTester<V: PredictionVector> {
    found: Unsorted<V>,
    /// The pairs that were within a margin during the tick just gone.
    pub close_pairs: Vec<SlotPair>,
    batch: Batch<V>,
}

impl<V: PredictionVector> AsRef<Unsorted<V>> for PairTester<V> {
    fn as_ref(&self) -> &Unsorted<V> {
        &self.found
    }
}

impl<V: PredictionVector> PairTester<V> {
    pub fn clear(&mut self) {
        self.found.collisions.clear();
        self.found.near_misses.clear();
        self.close_pairs.clear();
    }

    /// Tests each pair of slots with this tick's numbers, and returns how many predictions that added.
    pub fn test(
        &mut self,
        pairs: &[SlotPair],
        records: &[BodyRecord<V>],
        settings: &CheckedSettings,
        simd: Level,
    ) -> usize {
        let before = self.len();
        for pairs in pairs.chunks(BATCH) {
            // This short loop reads both ends of each body, and so waits for many cache misses at once.
            let (mut ordered, mut horizons) = ([[0; 2]; BATCH], [0.0; BATCH]);
            for ((ordered, horizon), &[one, other]) in
                ordered.iter_mut().zip(&mut horizons).zip(pairs)
            {
                let (a, b) = (&records[one as usize], &records[other as usize]);
                let in_order = a.entity.index_u32() < b.entity.index_u32();
                *ordered = core::hint::select_unpredictable(in_order, [one, other], [other, one]);
                *horizon = a.horizon.max(b.horizon);
            }
            let rows = || {
                ordered[..pairs.len()]
                    .iter()
                    .map(|&[a, b]| (&records[a as usize], &records[b as usize]))
                    .enumerate()
            };

            for (row, (a, b)) in rows() {
                self.batch.set(row, [&a.ball, &b.ball], horizons[row]);
            }
            self.batch.solve(simd);
            for (row, (a, b)) in rows() {
                match self.batch.get(row) {
                    Some((impact, approach)) => self.found.collisions.push(
                        PredictedCollision::new(a.entity, b.entity, impact, approach),
                    ),
                    None => self.test_alone(ordered[row], records, settings),
                }
            }
        }
        self.len() - before
    }

    fn len(&self) -> usize {
        self.found.collisions.len() + self.found.near_misses.len()
    }

    #[inline(never)]
    fn test_alone(
        &mut self,
        pair: SlotPair,
        records: &[BodyRecord<V>],
        settings: &CheckedSettings,
    ) {
        let [a, b] = pair.map(|slot| &records[slot as usize]);
        let (horizon, margin) = (a.horizon.max(b.horizon), a.margin.max(b.margin));
        let encounter = Encounter::new(&a.ball, &b.ball);
        let impact = encounter.impact(horizon, settings.touching);
        if let Some(impact) = impact {
            self.found.collisions.push(PredictedCollision::new(
                a.entity,
                b.entity,
                impact,
                encounter.approach(),
            ));
        }
        if margin < 0.0 {
            return;
        }

        let approach = encounter.approach();
        let misses = approach.clearance > 0.0
            || (approach.clearance == 0.0 && settings.touching == Touching::Misses);
        if impact.is_none()
            && misses
            && approach.clearance <= margin
            && approach.time > 0.0
            && approach.time <= horizon
        {
            self.found
                .near_misses
                .push(PredictedNearMiss::new(a.entity, b.entity, approach));
        }
        if self.close_pairs.len() <= settings.max_predictions
            && encounter.was_within(margin, settings.look_back)
        {
            self.close_pairs.push(pair);
        }
    }
}
