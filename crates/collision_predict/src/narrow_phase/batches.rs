//! Tests the pairs that the broad phase offers: the usual kind of hit in vector batches, the rest alone.

use core::hint::{black_box, select_unpredictable};

use fearless_simd::Level;
use smallvec::SmallVec;

use super::last_step::LastStep;
use super::outcome::Outcome;
use super::pair::{Budget, followed, foresee};
use super::parabolas::{MOST_SPANS, ParabolaBatch};
use super::shaped::foresee_boxes;
use super::sweep::CutShort;
use crate::bodies::{BodyStore, BodyView};
use crate::broad_phase::SlotPair;
use crate::buffers::prefetch;
use crate::geometry::{BATCH, Batch, PredictionVector, Sealed};
use crate::motion::Parabola;
use crate::predictions::{KEPT_WHEN_TRUNCATED, PredictedCollision, PredictedNearMiss, Unsorted};
use crate::settings::CheckedSettings;

/// Testing a pair costs about ten times what finding it does, so this makes the tests a small part.
const SKIM_STRIDE: usize = 32;
/// Testing this many pairs alone takes about as long as memory does to answer.
const AHEAD: usize = 4;
/// A batch of parabolas takes as long as about this many do alone, however few of its rows are in use.
const FEWEST_FOR_BATCH: usize = BATCH / 3;

/// The pairs in the rows of a batch of parabolas, each with the path of its first body.
type Waiting<'a, V> = SmallVec<[([BodyView<'a, V>; 2], Parabola<<V as Sealed>::Wide>); BATCH]>;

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
    parabolas: ParabolaBatch<V>,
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
        if !bodies.has_extras() && !bodies.has_shapes() && bodies.exclusions.is_empty() {
            self.test_plain(pairs, bodies, settings, simd);
            return self.len() - before;
        }
        let [mut plain, mut others] = core::mem::take(&mut self.sorted_pairs);
        plain.clear();
        others.clear();
        let is_plain = |slot: u32| bodies.extras(slot).is_none() && !bodies.has_shape(slot);
        let entity = |slot: u32| bodies.records()[slot as usize].entity;
        let is_excluded = |[a, b]: SlotPair| {
            !bodies.exclusions.is_empty() && bodies.exclusions.parts(entity(a), entity(b))
        };
        for &pair in pairs.iter().filter(|&&pair| !is_excluded(pair)) {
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
        self.test_any(&others, Spans::OfLines, bodies, settings, simd);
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
                select_unpredictable(is_in_order, (one, other), (other, one));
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
    pub fn test_any(
        &mut self,
        pairs: &[SlotPair],
        spans: Spans,
        bodies: &BodyStore<V>,
        settings: &CheckedSettings,
        simd: Level,
    ) -> usize {
        let before = self.len();
        let slots = |index: usize| pairs.get(index).into_iter().flatten();
        let mut waiting = Waiting::new();
        for (index, &pair) in pairs.iter().enumerate() {
            slots(index + 2 * AHEAD).for_each(|&slot| bodies.prefetch(slot));
            slots(index + AHEAD).for_each(|&slot| bodies.prefetch_extras(slot));
            let Some(views @ [a, b]) = in_order(pair, bodies) else {
                continue;
            };
            if !(a.is_curved() || b.is_curved()) {
                self.test_future(views, settings);
            } else if spans != Spans::OfLines {
                self.test_curves(views, &mut waiting, settings, simd);
            }
            if spans != Spans::Future && settings.has_margins {
                self.test_past(pair, bodies, settings);
            }
        }
        if waiting.len() < FEWEST_FOR_BATCH {
            waiting
                .into_iter()
                .for_each(|(views, _)| self.test_future(views, settings));
        } else {
            self.test_parabolas(&mut waiting, settings, simd);
        }
        self.len() - before
    }

    /// Tests the future of a pair with a curve, or adds it to the parabolas that are `waiting` for a full batch.
    #[inline(always)]
    fn test_curves<'a>(
        &mut self,
        views @ [a, b]: [BodyView<'a, V>; 2],
        waiting: &mut Waiting<'a, V>,
        settings: &CheckedSettings,
        simd: Level,
    ) {
        let horizon = || followed(a, b, a.horizon_with(b)).0;
        if let (Some(ours), Some(theirs)) = (a.parabola(), b.parabola())
            && self
                .parabolas
                .set(waiting.len(), [&a.ball, &b.ball], [ours, theirs], horizon())
        {
            waiting.push((views, ours));
        } else {
            self.test_future(views, settings);
        }
        if waiting.len() == BATCH {
            self.test_parabolas(waiting, settings, simd);
        }
    }

    #[inline(never)]
    fn test_parabolas(
        &mut self,
        waiting: &mut Waiting<V>,
        settings: &CheckedSettings,
        simd: Level,
    ) {
        self.parabolas.solve(settings.touching, simd);
        for (row, &(views @ [a, b], ours)) in waiting.iter().enumerate() {
            match self.parabolas.get(row, [&a.ball, &b.ball], ours) {
                Some(Outcome::Hit(impact, approach)) => (self.found.collisions).push(
                    PredictedCollision::new(a.entity, b.entity, impact, approach),
                ),
                Some(_) if !(a.has_margin() || b.has_margin()) => {}
                _ => {
                    self.test_future(views, settings);
                    continue;
                }
            }
            // What an easy pair leaves of its share goes to the hard ones.
            self.budget.spend(|work| *work -= MOST_SPANS);
        }
        waiting.clear();
    }

    fn test_plain(
        &mut self,
        pairs: &[SlotPair],
        bodies: &BodyStore<V>,
        settings: &CheckedSettings,
        simd: Level,
    ) {
        let (records, has_keys) = (bodies.records(), bodies.has_keys());
        // The bodies of each batch are fetched during the one before, a few at a time.
        let fetch = |index: usize, side: usize| {
            pairs
                .get(index)
                .inspect(|pair| prefetch(records, pair[side] as usize))
        };
        (0..BATCH).for_each(|index| _ = (fetch(index, 0), fetch(index, 1)));
        for (batch, next) in pairs.chunks(BATCH).zip((BATCH..).step_by(BATCH)) {
            let mut ordered = [[0; 2]; BATCH];
            for (row, (ordered, &[one, other])) in ordered.iter_mut().zip(batch).enumerate() {
                fetch(next + row, 0);
                let [first, second] = [one, other].map(|slot| records[slot as usize].entity);
                let is_in_order = match has_keys {
                    true => bodies.rank(first) < bodies.rank(second),
                    false => first.index_u32() < second.index_u32(),
                };
                *ordered = select_unpredictable(is_in_order, [one, other], [other, one]);
                let (a, b) = (&records[ordered[0] as usize], &records[ordered[1] as usize]);
                self.batch
                    .set(row, [&a.ball, &b.ball], a.horizon.max(b.horizon));
            }
            self.batch.solve(simd);
            for (row, &pair) in ordered[..batch.len()].iter().enumerate() {
                fetch(next + row, 1);
                let (a, b) = (&records[pair[0] as usize], &records[pair[1] as usize]);
                if let Some((impact, approach)) = self.batch.get(row) {
                    (self.found.collisions).push(PredictedCollision::new(
                        a.entity, b.entity, impact, approach,
                    ));
                } else if settings.has_margins || !self.batch.is_miss(row) {
                    self.test_rest(pair, bodies, settings);
                }
            }
        }
    }

    /// For two balls on straight lines that a batch has not settled.
    #[inline(never)]
    fn test_rest(&mut self, pair: SlotPair, bodies: &BodyStore<V>, settings: &CheckedSettings) {
        let [a, b] = [
            &bodies.records()[pair[0] as usize],
            &bodies.records()[pair[1] as usize],
        ];
        self.test_future(
            [BodyView::plain(a, bodies), BodyView::plain(b, bodies)],
            settings,
        );
        // Most are nowhere near yet, which their proxies tell without a look at their steps.
        let reach = a.ball.radius
            + b.ball.radius
            + a.margin.max(b.margin)
            + (a.ball.velocity.taxicab() + b.ball.velocity.taxicab()) * bodies.look_back()
            + bodies.step_padding(pair[0])
            + bodies.step_padding(pair[1]);
        let is_far = (a.ball.position - b.ball.position).taxicab() > V::AXES as f32 * reach;
        if settings.has_margins && !is_far {
            self.test_past(pair, bodies, settings);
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
