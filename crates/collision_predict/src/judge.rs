//! The exact test, on the pairs that the search offers.

use fearless_simd::Level;

use crate::{
    PredictedCollision, PredictedNearMiss, PredictionVector, Touching,
    checked_settings::CheckedSettings,
    geometry::{BATCH, Batch, Encounter},
    search::{Mover, Pair},
};

/// What one thread has found. Aligned so that threads never write to the same cache line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Findings<V: PredictionVector> {
    pub collisions: Vec<PredictedCollision<V>>,
    pub near_misses: Vec<PredictedNearMiss>,
    /// The pairs that were within a margin during the tick just gone.
    pub close_pairs: Vec<Pair>,
    batch: Batch<V>,
}

impl<V: PredictionVector> Findings<V> {
    pub fn clear(&mut self) {
        self.collisions.clear();
        self.near_misses.clear();
        self.close_pairs.clear();
    }

    /// Tests each pair of slots with today's numbers, and returns how many predictions that added.
    pub fn judge(
        &mut self,
        pairs: &[Pair],
        movers: &[Mover<V>],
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
                let (a, b) = (&movers[one as usize], &movers[other as usize]);
                let in_order = a.entity().index_u32() < b.entity().index_u32();
                *ordered = core::hint::select_unpredictable(in_order, [one, other], [other, one]);
                *horizon = a.horizon.max(b.horizon);
            }
            let rows = || {
                ordered[..pairs.len()]
                    .iter()
                    .map(|&[a, b]| (&movers[a as usize], &movers[b as usize]))
                    .enumerate()
            };

            for (row, (a, b)) in rows() {
                self.batch.set(row, [&a.body, &b.body], horizons[row]);
            }
            self.batch.solve(simd);
            for (row, (a, b)) in rows() {
                match self.batch.get(row) {
                    Some((impact, approach)) => self.collisions.push(PredictedCollision::new(
                        a.entity(),
                        b.entity(),
                        impact,
                        approach,
                    )),
                    None => self.judge_alone(ordered[row], movers, settings),
                }
            }
        }
        self.len() - before
    }

    fn len(&self) -> usize {
        self.collisions.len() + self.near_misses.len()
    }

    #[inline(never)]
    fn judge_alone(&mut self, pair: Pair, movers: &[Mover<V>], settings: &CheckedSettings) {
        let [a, b] = pair.map(|slot| &movers[slot as usize]);
        let (horizon, margin) = (a.horizon.max(b.horizon), a.margin.max(b.margin));
        let encounter = Encounter::new(&a.body, &b.body);
        let impact = encounter.impact(horizon, settings.touching);
        if let Some(impact) = impact {
            self.collisions.push(PredictedCollision::new(
                a.entity(),
                b.entity(),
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
            self.near_misses
                .push(PredictedNearMiss::new(a.entity(), b.entity(), approach));
        }
        if self.close_pairs.len() <= settings.max_predictions
            && encounter.was_within(margin, settings.past)
        {
            self.close_pairs.push(pair);
        }
    }
}
