//! Tests the pairs that the broad phase offers: the usual kind of hit in vector batches, the rest alone.

use core::hint::black_box;

use fearless_simd::Level;

use super::last_step::LastStep;
use super::outcome::Outcome;
use super::pair::{Budget, foresee};
use super::shaped::foresee_boxes;
use super::sweep::CutShort;
use crate::bodies::{BodyStore, BodyView};
use crate::broad_phase::SlotPair;
use crate::geometry::{BATCH, Batch, PredictionVector};
use crate::predictions::{KEPT_WHEN_TRUNCATED, PredictedCollision, PredictedNearMiss, Unsorted};
use crate::settings::CheckedSettings;

/// Testing a pair costs about ten times what finding it does, so this makes the tests a small part.
const SKIM_STRIDE: usize = 32;

/// What is tested of a pair.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spans {
    Future,
    /// Its last step too.
    Both,
    /// Its last step, and its future unless either is on a curve.
    OfLines,
}

#[derive(Default)]
struct Skim {
    offered: usize,
    batches: usize,
    /// The predictions for each pair in the last batch that was tested.
    yield_per_pair: f32,
    has_skipped: bool,
}

/// One thread's tester, and what it has found. Aligned so that threads never write to the same cache line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct PairTester<V: PredictionVector> {
    found: Unsorted<V>,
    /// The pairs that moved within a margin during the tick just gone.
    pub close_pairs: Vec<SlotPair>,
    /// Whether a pair was cut short.
    pub is_in_doubt: bool,
    budget: Budget,
    batch: Batch<V>,
    /// Those of two balls on straight lines, and the others.
    sorted_pairs: [Vec<SlotPair>; 2],
    skim: Skim,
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
        (self.is_in_doubt, self.budget, self.skim) = Default::default();
    }

    /// Whether it has only estimated what some pairs would give.
    pub fn has_skipped(&self) -> bool {
        self.skim.has_skipped
    }

    /// As [`test`](Self::test) until it has enough for a truncated tick. After that it tests one batch
    /// in [`SKIM_STRIDE`], and takes the others to give as much. That tells cheaply that a pile is
    /// still there.
    pub fn skim(
        &mut self,
        pairs: &[SlotPair],
        bodies: &BodyStore<V>,
        settings: &CheckedSettings,
        simd: Level,
    ) -> usize {
        let has_enough = self.len() > KEPT_WHEN_TRUNCATED
            || self.skim.offered > SKIM_STRIDE * KEPT_WHEN_TRUNCATED;
        self.skim.offered += pairs.len();
        self.skim.batches += 1;
        if has_enough && !self.skim.batches.is_multiple_of(SKIM_STRIDE) {
            self.skim.has_skipped = true;
            return (self.skim.yield_per_pair * pairs.len() as f32).round() as usize;
        }
        let found = self.test(pairs, bodies, settings, simd);
        if !pairs.is_empty() {
            self.skim.yield_per_pair = found as f32 / pairs.len() as f32;
        }
        found
    }

    /// Tests each pair of slots with this tick's numbers, and returns how many predictions that added.
    /// If either is on a curve, only its last step is tested.
    pub fn test(
        &mut self,
        pairs: &[SlotPair],
        bodies: &BodyStore<V>,
        settings: &CheckedSettings,
        simd: Level,
    ) -> usize {
        let before = self.len();
        if !bodies.has_extras() && !bodies.has_shapes() {
            self.test_plain(pairs, bodies, settings, simd);
            return self.len() - before;
        }
        let [mut plain, mut others] = core::mem::take(&mut self.sorted_pairs);
        plain.clear();
        others.clear();
        let is_plain = |slot: u32| bodies.extras(slot).is_none() && !bodies.has_shape(slot);
        for &pair in pairs {
            (if is_plain(pair[0]) && is_plain(pair[1]) {
                &mut plain
            } else {
                &mut others
            })
            .push(pair);
        }
        self.test_plain(&plain, bodies, settings, simd);
        if !settings.has_margins {
            self.test_boxes(&mut others, bodies);
        }
        self.test_singly(&others, Spans::OfLines, bodies, settings);
        self.sorted_pairs = [plain, others];
        self.len() - before
    }

    /// Takes out the pairs of plain boxes whose answer is clear. It is the one that they would get singly.
    fn test_boxes(&mut self, pairs: &mut Vec<SlotPair>, bodies: &BodyStore<V>) {
        let plain_box = |slot: u32| {
            let axes = bodies
                .half_axes(slot)
                .filter(|_| bodies.extras(slot).is_none())?;
            Some((&bodies.records()[slot as usize], axes))
        };
        // This short loop waits for many cache misses at once.
        for (record, axes) in pairs
            .as_flattened()
            .iter()
            .filter_map(|&slot| plain_box(slot))
        {
            black_box((record.horizon, record.entity, axes[1].y));
        }
        pairs.retain(|&[one, other]| {
            let Some((one, other)) = plain_box(one).zip(plain_box(other)) else {
                return true;
            };
            let is_in_order = bodies.rank(one.0.entity) < bodies.rank(other.0.entity);
            let ((a, ours), (b, theirs)) =
                core::hint::select_unpredictable(is_in_order, (one, other), (other, one));
            let outcome = foresee_boxes([a, b], [*ours, *theirs], a.horizon.max(b.horizon));
            if let Some(Outcome::Hit(impact, approach)) = outcome {
                self.found.collisions.push(PredictedCollision::new(
                    a.entity, b.entity, impact, approach,
                ));
            }
            outcome.is_none()
        });
    }

    /// Tests pairs of any kind, and returns how many predictions that added.
    pub fn test_singly(
        &mut self,
        pairs: &[SlotPair],
        spans: Spans,
        bodies: &BodyStore<V>,
        settings: &CheckedSettings,
    ) -> usize {
        let before = self.len();
        for pairs in pairs.chunks(BATCH) {
            // This short loop reads each body, and so waits for many cache misses at once.
            for &slot in pairs.as_flattened() {
                let body = bodies.view(slot);
                let extras = body
                    .extras
                    .map(|it| (it.is_curved, it.course.acceleration, it.path.is_some()));
                black_box((body.horizon, body.entity, extras));
                body.shape.inspect(|shape| shape.prefetch());
            }
            for &pair in pairs {
                let Some(views @ [a, b]) = in_order(pair, bodies) else {
                    continue;
                };
                if spans != Spans::OfLines || !(a.is_curved() || b.is_curved()) {
                    self.test_future(views, settings);
                }
                if spans != Spans::Future && settings.has_margins {
                    self.test_past(pair, bodies, settings);
                }
            }
        }
        self.len() - before
    }

    fn test_plain(
        &mut self,
        pairs: &[SlotPair],
        bodies: &BodyStore<V>,
        settings: &CheckedSettings,
        simd: Level,
    ) {
        let records = bodies.records();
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
            if bodies.has_keys() {
                for pair in &mut ordered[..pairs.len()] {
                    pair.sort_by_key(|&slot| bodies.rank(records[slot as usize].entity));
                }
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
                    None => {
                        self.test_future(ordered[row].map(|slot| bodies.view(slot)), settings);
                        self.test_past(ordered[row], bodies, settings);
                    }
                }
            }
        }
    }

    pub fn len(&self) -> usize {
        self.found.collisions.len() + self.found.near_misses.len()
    }

    #[inline(never)]
    fn test_future(&mut self, [a, b]: [BodyView<V>; 2], settings: &CheckedSettings) {
        let (horizon, margin) = (a.horizon_with(b), a.margin.max(b.margin));
        match foresee([a, b], horizon, margin, settings, &mut self.budget) {
            Ok(Outcome::Clear) => {}
            Ok(Outcome::NearMiss(approach)) => {
                (self.found.near_misses).push(PredictedNearMiss::new(a.entity, b.entity, approach))
            }
            Ok(Outcome::Hit(impact, approach)) => (self.found.collisions).push(
                PredictedCollision::new(a.entity, b.entity, impact, approach),
            ),
            Err(CutShort) => self.is_in_doubt = true,
        }
        self.is_in_doubt |= self.budget.has_run_out;
    }

    #[inline]
    fn test_past(&mut self, pair: SlotPair, bodies: &BodyStore<V>, settings: &CheckedSettings) {
        let [a, b] = pair.map(|slot| &bodies.records()[slot as usize]);
        let margin = a.margin.max(b.margin);
        let is_close = |step: LastStep<V>| {
            step.is_forward() && !step.is_buried() && step.clearance_within(1.0) <= margin.into()
        };
        if margin >= 0.0
            && self.close_pairs.len() <= settings.spare_pairs()
            && LastStep::new(pair.map(|slot| bodies.view(slot))).is_some_and(is_close)
        {
            self.close_pairs.push(pair);
        }
    }
}

/// The two bodies as `a` and `b`, if they may pair.
#[inline(always)]
fn in_order<V: PredictionVector>(
    pair: SlotPair,
    bodies: &BodyStore<V>,
) -> Option<[BodyView<'_, V>; 2]> {
    let (a, b) = (bodies.view(pair[0]), bodies.view(pair[1]));
    let is_in_order = bodies.rank(a.entity) < bodies.rank(b.entity);
    a.pairs_with(b)
        .then_some(if is_in_order { [a, b] } else { [b, a] })
}
