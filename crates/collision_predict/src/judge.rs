//! The exact test, on the pairs that the search offers.

use fearless_simd::Level;

use crate::{
    PredictedCollision, PredictionVector, Touching,
    geometry::{BATCH, Batch, Encounter},
    search::{Mover, Pair},
};

/// What one thread has found. Aligned so that threads never write to the same cache line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Findings<V: PredictionVector> {
    pub collisions: Vec<PredictedCollision<V>>,
    batch: Batch<V>,
}

impl<V: PredictionVector> Findings<V> {
    pub fn clear(&mut self) {
        self.collisions.clear();
    }

    /// Tests each pair of slots with today's numbers, and returns how many predictions that added.
    pub fn judge(
        &mut self,
        pairs: &[Pair],
        movers: &[Mover<V>],
        touching: Touching,
        simd: Level,
    ) -> usize {
        let before = self.collisions.len();
        for pairs in pairs.chunks(BATCH) {
            // This short loop reads both ends of each body, and so waits for all the cache misses at once.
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
                    None => self.judge_alone(a, b, touching),
                }
            }
        }
        self.collisions.len() - before
    }

    #[inline(never)]
    fn judge_alone(&mut self, a: &Mover<V>, b: &Mover<V>, touching: Touching) {
        let encounter = Encounter::new(&a.body, &b.body);
        if let Some(impact) = encounter.impact(a.horizon.max(b.horizon), touching) {
            self.collisions.push(PredictedCollision::new(
                a.entity(),
                b.entity(),
                impact,
                encounter.approach(),
            ));
        }
    }
}
