//! Tests the pairs that a tick's search offers, on one thread.
//!
//! The commonest kinds of pair are tested in batches: two plain balls, two plain boxes, and two balls on parabolas. A batch gives
//! bit for bit the same result as the general solver would, and hands any pair that it cannot decide to that solver.

use core::hint::{black_box, select_unpredictable};

use fearless_simd::Level;
use smallvec::SmallVec;

use super::impacts::{self, PastImpact};
use super::last_step::LastStep;
use super::pairs;
use super::results::{Collision, NearMiss};
use super::settings::KEPT_WHEN_CUT_OFF;
use super::store::{BodyRecord, BodyStore, BodyView, Kind};
use crate::geometry::{BATCH, Batch, PredictionVector, Sealed};
use crate::index::SlotPair;
use crate::motion::Parabola;
use crate::solve::{
    Budget, CutShort, Outcome, ParabolaBatch, foresee_boxes, foresee_falling_together,
};
use crate::support::buffers::prefetch;
use crate::support::id::Id;

/// The work budget for the first test of a pair. It is enough for nearly all pairs, and the others are set aside to be retried.
pub(super) const FIRST_TRY: usize = 512;
/// While it skims, a tester tests one list of pairs in this many. A test costs about ten times what finding its pair does.
const SKIM_STRIDE: usize = 32;
/// Bodies are prefetched this many pairs ahead. Testing that many pairs one by one takes about as long as a cache miss.
const AHEAD: usize = 4;
/// A batch of parabolas takes as long as this many pairs do one by one, however few of its rows are in use.
const FEWEST_FOR_BATCH: usize = BATCH / 3;

/// The pairs in the rows of a batch of parabolas, each with the path of its first body.
type Waiting<V> = SmallVec<[(SlotPair, Parabola<<V as Sealed>::Wide>); BATCH]>;

/// The state of [`Tester::skim`].
#[derive(Default)]
struct Skim {
    /// How many pairs have been offered on this tick, and in how many lists.
    pairs: usize,
    lists: usize,
    /// How many predictions each pair gave in the last list that was tested.
    yield_per_pair: f32,
    has_skipped: bool,
}

/// One thread's buffers, and what it has found. It is aligned so that threads never write to the same cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Tester<V: PredictionVector> {
    pub collisions: Vec<Collision<V>>,
    pub near_misses: Vec<NearMiss>,
    /// The pairs that moved within a margin during the tick just gone.
    pub close_pairs: Vec<SlotPair>,
    /// The contacts during the tick just gone, of the bodies that report them.
    pub impacts: Vec<PastImpact<V>>,
    /// The pairs that need more work than they were given, or whose paths are not known far enough.
    pub hard_pairs: Vec<SlotPair>,
    lines: Batch<V>,
    parabolas: ParabolaBatch<V>,
    /// Scratch lists for sorting pairs into plain balls, plain boxes and all others.
    by_kind: [Vec<SlotPair>; 3],
    skim: Skim,
}

impl<V: PredictionVector> Tester<V> {
    pub fn clear(&mut self) {
        self.collisions.clear();
        self.near_misses.clear();
        self.close_pairs.clear();
        self.impacts.clear();
        self.hard_pairs.clear();
        self.skim = Skim::default();
    }

    /// Moves its points inside a world that wraps. Drops what a batch has found after the end of an infinite horizon there.
    pub fn wrap_results(&mut self, bodies: &BodyStore<V>) {
        self.near_misses
            .retain(|miss| miss.approach.time <= bodies.longest_horizon());
        self.collisions.retain_mut(|hit| {
            hit.impact.point = bodies.wrap.point(hit.impact.point);
            hit.impact.time <= bodies.longest_horizon()
        });
    }

    /// How many predictions it has made.
    pub fn len(&self) -> usize {
        self.collisions.len() + self.near_misses.len()
    }

    /// Whether [`skim`](Self::skim) has skipped any pairs, and only estimated their predictions.
    pub fn has_skipped(&self) -> bool {
        self.skim.has_skipped
    }

    /// Like [`test`](Self::test), until the tester has as many predictions as a cut-off tick keeps. After that it tests only a
    /// sample of the lists, and estimates the count for the rest. That is a cheap way to tell whether a pile is still there.
    pub fn skim(
        &mut self,
        pairs: &[SlotPair],
        bodies: &BodyStore<V>,
        simd: Option<Level>,
    ) -> usize {
        let has_enough =
            self.len() > KEPT_WHEN_CUT_OFF || self.skim.pairs > SKIM_STRIDE * KEPT_WHEN_CUT_OFF;
        self.skim.pairs += pairs.len();
        self.skim.lists += 1;
        if has_enough && !self.skim.lists.is_multiple_of(SKIM_STRIDE) {
            self.skim.has_skipped = true;
            return (self.skim.yield_per_pair * pairs.len() as f32).round() as usize;
        }
        let found = self.test(pairs, bodies, simd);
        if !pairs.is_empty() {
            self.skim.yield_per_pair = found as f32 / pairs.len() as f32;
        }
        found
    }

    /// Tests the future of each pair, and its last step if there are margins. Returns how many predictions that added.
    ///
    /// The batches run on these `simd` instructions. They look at only one lap of a world that wraps, so with `None` they are not used.
    pub fn test(
        &mut self,
        pairs: &[SlotPair],
        bodies: &BodyStore<V>,
        simd: Option<Level>,
    ) -> usize {
        let before = self.len();
        let Some(simd) = simd else {
            self.test_others(pairs, bodies, None);
            return self.len() - before;
        };
        if bodies.are_all_plain() && bodies.exclusions.is_empty() {
            self.test_balls(pairs, bodies, simd);
            return self.len() - before;
        }
        let mut by_kind = core::mem::take(&mut self.by_kind);
        by_kind.iter_mut().for_each(Vec::clear);
        let [balls, boxes, others] = &mut by_kind;
        let id = |slot: u32| bodies.records()[slot as usize].id;
        for &pair @ [a, b] in pairs {
            match [bodies.kind(a), bodies.kind(b)] {
                _ if !bodies.exclusions.is_empty()
                    && bodies.exclusions.rules_out(
                        [a, b].map(|slot| (id(slot), bodies.records()[slot as usize].filter)),
                    ) => {}
                [Kind::Ball, Kind::Ball] => balls.push(pair),
                [Kind::Box, Kind::Box] if !bodies.settings.tracks_steps => boxes.push(pair),
                _ => others.push(pair),
            }
        }
        self.test_balls(balls, bodies, simd);
        self.test_boxes(boxes, bodies, others);
        self.test_others(others, bodies, Some(simd));
        self.by_kind = by_kind;
        self.len() - before
    }

    /// Tests pairs of plain balls, a batch at a time.
    fn test_balls(&mut self, pairs: &[SlotPair], bodies: &BodyStore<V>, simd: Level) {
        let (records, has_keys) = (bodies.records(), bodies.has_keys());
        // The records of each batch are prefetched during the batch before it, a few at a time.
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
                let [first, second] = [one, other].map(|slot| records[slot as usize].id);
                let is_in_order = match has_keys {
                    true => bodies.rank(first) < bodies.rank(second),
                    false => first.index() < second.index(),
                };
                *ordered = select_unpredictable(is_in_order, [one, other], [other, one]);
                let (a, b) = (&records[ordered[0] as usize], &records[ordered[1] as usize]);
                self.lines
                    .set(row, [&a.ball, &b.ball], horizon_of_balls([a, b], bodies));
            }
            self.lines.solve(simd);
            for (row, &pair) in ordered[..batch.len()].iter().enumerate() {
                fetch(next + row, 1);
                let ids = [records[pair[0] as usize].id, records[pair[1] as usize].id];
                if let Some((impact, approach)) = self.lines.get(row) {
                    self.collisions.push(Collision {
                        ids,
                        impact,
                        approach,
                    });
                } else if !self.lines.is_miss(row)
                    || (bodies.settings.tracks_steps
                        && pair.iter().any(|&slot| records[slot as usize].has_margin()))
                {
                    self.test_unclear_balls(pair, bodies);
                }
            }
        }
    }

    /// Tests two plain balls that a batch could not decide, or that may have a near miss. The pair must be in rank order.
    #[inline(never)]
    fn test_unclear_balls(&mut self, pair: SlotPair, bodies: &BodyStore<V>) {
        let [a, b] = [
            &bodies.records()[pair[0] as usize],
            &bodies.records()[pair[1] as usize],
        ];
        let (horizon, margin) = (horizon_of_balls([a, b], bodies), a.margin.max(b.margin));
        let outcome =
            Outcome::of_lines(&a.ball, &b.ball, horizon, margin, bodies.settings.touching);
        self.note([a.id, b.id], outcome);
        // Most pairs are still far apart, which can be told without looking up their last steps.
        let reach = a.ball.radius
            + b.ball.radius
            + margin
            + (a.ball.velocity.taxicab() + b.ball.velocity.taxicab()) * bodies.look_back()
            + bodies.step_padding(pair[0])
            + bodies.step_padding(pair[1]);
        let is_far = (a.ball.position - b.ball.position).taxicab() > V::AXES as f32 * reach;
        if bodies.settings.tracks_steps && !is_far {
            self.test_past(pair, bodies);
        }
    }

    /// Tests pairs of plain boxes, and adds those that it cannot decide to `unclear`.
    fn test_boxes(
        &mut self,
        pairs: &[SlotPair],
        bodies: &BodyStore<V>,
        unclear: &mut Vec<SlotPair>,
    ) {
        let plain_box = |slot: u32| (&bodies.records()[slot as usize], bodies.half_axes(slot));
        // Touching all the data in one short loop lets the cache misses overlap.
        for (record, axes) in pairs.as_flattened().iter().map(|&slot| plain_box(slot)) {
            black_box((
                record.ball.position[0],
                record.horizon,
                record.id,
                axes[0].x,
                axes[1].y,
            ));
        }
        for &pair in pairs.iter().filter(|_| V::AXES == 2) {
            let (one, other) = (plain_box(pair[0]), plain_box(pair[1]));
            let is_in_order = bodies.rank(one.0.id) < bodies.rank(other.0.id);
            let ((a, ours), (b, theirs)) =
                select_unpredictable(is_in_order, (one, other), (other, one));
            match foresee_boxes(
                [&a.ball, &b.ball],
                [*ours, *theirs],
                a.horizon.max(b.horizon),
            ) {
                Some(outcome) => self.note([a.id, b.id], outcome),
                None => unclear.push(pair),
            }
        }
    }

    /// Tests pairs of any kind. Those on parabolas wait until they fill a batch.
    fn test_others(&mut self, pairs: &[SlotPair], bodies: &BodyStore<V>, simd: Option<Level>) {
        let slots = |index: usize| pairs.get(index).into_iter().flatten();
        let mut waiting = Waiting::<V>::new();
        for (index, &[one, other]) in pairs.iter().enumerate() {
            slots(index + 2 * AHEAD).for_each(|&slot| bodies.prefetch(slot));
            slots(index + AHEAD).for_each(|&slot| bodies.prefetch_extras(slot));
            let (a, b) = (bodies.view(one), bodies.view(other));
            if !a.pairs_with(b) {
                continue;
            }
            let (pair, views @ [a, b]) = match bodies.rank(a.id) < bodies.rank(b.id) {
                true => ([one, other], [a, b]),
                false => ([other, one], [b, a]),
            };
            if (a.is_curved() || b.is_curved())
                && simd.is_some()
                && let (Some(ours), Some(theirs)) = (a.parabola(), b.parabola())
            {
                let (balls, horizon) = (
                    [&a.ball, &b.ball],
                    pairs::followed(views, a.horizon_with(b)),
                );
                if ours.acceleration == theirs.acceleration {
                    let (margin, touching) = (a.margin.max(b.margin), bodies.settings.touching);
                    self.note(
                        [a.id, b.id],
                        foresee_falling_together(balls, [ours, theirs], horizon, margin, touching),
                    );
                } else if self
                    .parabolas
                    .set(waiting.len(), balls, [ours, theirs], horizon)
                {
                    waiting.push((pair, ours));
                } else {
                    self.test_future(pair, bodies, FIRST_TRY, false);
                }
            } else {
                self.test_future(pair, bodies, FIRST_TRY, false);
            }
            if let (Some(simd), BATCH) = (simd, waiting.len()) {
                self.test_parabolas(&mut waiting, bodies, simd);
            }
            if bodies.settings.tracks_steps {
                self.test_past(pair, bodies);
                self.impacts.extend(impacts::find(views));
            }
        }
        match simd.filter(|_| waiting.len() >= FEWEST_FOR_BATCH) {
            Some(simd) => self.test_parabolas(&mut waiting, bodies, simd),
            None => waiting
                .iter()
                .for_each(|&(pair, _)| self.test_future(pair, bodies, FIRST_TRY, false)),
        }
    }

    /// Solves the batch of parabolas and empties it. Pairs that it cannot decide go to the general solver.
    #[inline(never)]
    fn test_parabolas(&mut self, waiting: &mut Waiting<V>, bodies: &BodyStore<V>, simd: Level) {
        self.parabolas.solve(bodies.settings.touching, simd);
        for (row, &(pair, ours)) in waiting.iter().enumerate() {
            let [a, b] = [
                &bodies.records()[pair[0] as usize],
                &bodies.records()[pair[1] as usize],
            ];
            match self.parabolas.get(row, [&a.ball, &b.ball], ours) {
                Some(hit @ Outcome::Hit(impact, _)) if !pairs::is_touch(&impact) => {
                    self.note([a.id, b.id], hit)
                }
                Some(Outcome::Clear | Outcome::NearMiss(_))
                    if !(a.has_margin() || b.has_margin()) => {}
                _ => self.test_future(pair, bodies, FIRST_TRY, false),
            }
        }
        waiting.clear();
    }

    /// Has the general solver test a pair, which must be in rank order, with this much `work`. If that is not enough, the pair is
    /// added to the hard pairs. On the `last_try`, whatever the solver found is recorded even then.
    #[inline(never)]
    pub fn test_future(
        &mut self,
        pair: SlotPair,
        bodies: &BodyStore<V>,
        work: usize,
        last_try: bool,
    ) {
        let views @ [a, b]: [BodyView<V>; 2] = [bodies.view(pair[0]), bodies.view(pair[1])];
        let (horizon, margin) = (a.horizon_with(b), a.margin.max(b.margin));
        let mut budget = Budget::for_pair(work);
        let outcome = pairs::foresee(
            views,
            horizon,
            margin,
            bodies.settings.touching,
            &mut budget,
        );
        let next = match outcome {
            Ok(Outcome::Hit(touch, _)) if pairs::is_touch(&touch) => {
                pairs::after_touch(views, &touch, horizon, &mut budget)
            }
            _ => Ok(None),
        };
        let is_hard = budget.has_run_out || matches!(outcome, Err(CutShort)) || next.is_err();
        if is_hard {
            self.hard_pairs.push(pair);
        }
        if let (Ok(outcome), true) = (outcome, last_try || !is_hard) {
            self.note([a.id, b.id], outcome);
            if let Ok(Some((impact, approach))) = next {
                self.note([a.id, b.id], Outcome::Hit(impact, approach));
            }
        }
    }

    #[inline(always)]
    fn note(&mut self, ids: [Id; 2], outcome: Outcome<V>) {
        match outcome {
            Outcome::Clear => {}
            Outcome::NearMiss(approach) => self.near_misses.push(NearMiss { ids, approach }),
            Outcome::Hit(impact, approach) => self.collisions.push(Collision {
                ids,
                impact,
                approach,
            }),
        }
    }

    /// Adds a pair to the close pairs if it moved within a margin since the last tick.
    fn test_past(&mut self, pair: SlotPair, bodies: &BodyStore<V>) {
        let [a, b] = pair.map(|slot| &bodies.records()[slot as usize]);
        let margin = a.margin.max(b.margin);
        let is_close = |step: LastStep<V>| {
            step.is_forward() && !step.is_buried() && step.clearance_within(1.0) <= margin.into()
        };
        if margin >= 0.0
            && self.close_pairs.len() <= bodies.settings.spare_pairs()
            && LastStep::new(pair.map(|slot| bodies.view(slot))).is_some_and(is_close)
        {
            self.close_pairs.push(pair);
        }
    }
}

/// For how many seconds a pair of plain balls is followed: to the larger horizon, or until either expires.
#[inline(always)]
fn horizon_of_balls<V: PredictionVector>(
    [a, b]: [&BodyRecord<V>; 2],
    bodies: &BodyStore<V>,
) -> f32 {
    let (horizon, lifetimes) = (a.horizon.max(b.horizon), &bodies.lifetimes);
    match lifetimes.is_empty() {
        true => horizon,
        false => horizon.min(lifetimes.of(a.id)).min(lifetimes.of(b.id)),
    }
}
