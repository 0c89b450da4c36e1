//! Finds the bodies that are worth testing: against one another, or against one that asks.

use core::ops::ControlFlow;

use super::curves::{Curves, search_for_each};
use super::sliced::sort_and_dedup;
use super::track::Track;
use crate::bodies::{BodyStore, BodyView};
use crate::broad_phase::{BroadPhase, SlotPair};
use crate::geometry::PredictionVector;
use crate::motion::Path;
use crate::parallel::Workers;
use crate::settings::CheckedSettings;

pub(crate) struct Scene<V: PredictionVector> {
    pub settings: CheckedSettings,
    pub bodies: BodyStore<V>,
    /// Of the bodies that fly straight.
    pub broad_phase: BroadPhase<V>,
    pub curves: Curves<V>,
}

/// How far a body looks at another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sight {
    /// As far as its own horizon.
    Own,
    /// As far as the larger of the two.
    Mutual,
}

impl Sight {
    #[inline]
    pub fn horizon<V: PredictionVector>(self, own: BodyView<V>, other: BodyView<V>) -> f32 {
        match self {
            Self::Own => own.horizon,
            Self::Mutual => own.horizon_with(other),
        }
    }
}

impl<V: PredictionVector> Scene<V> {
    pub fn new(workers: Workers) -> Self {
        Self {
            settings: CheckedSettings::default(),
            bodies: BodyStore::default(),
            broad_phase: BroadPhase::new(workers),
            curves: Curves::new(workers),
        }
    }

    /// How far the curve of a body with this `horizon` must be followed.
    pub fn reach(&self, horizon: f32, sight: Sight) -> f32 {
        let own = self.settings.on_curves(horizon);
        match sight {
            Sight::Own => own,
            Sight::Mutual => own.max(self.bodies.reach()),
        }
    }

    /// Lists each pair that may touch and has a body on a curve, once, and makes the curves fit for queries.
    /// Returns `false` if it left any out, for being more than `most`. It goes only as far as paths are known.
    pub fn find_curved_pairs(&mut self, most: usize, pairs: &mut Vec<SlotPair>) -> bool {
        let mut is_whole = self
            .curves
            .update(&self.bodies, &self.settings, most, pairs);
        if is_whole && !self.curves.has_straight && self.bodies.curved() > 0 {
            let curved: Vec<_> = self.bodies.curved_slots().collect();
            is_whole = search_for_each(
                &curved,
                self.broad_phase.workers(),
                most,
                pairs,
                |slot, found| {
                    let track = Track::of_member(self.bodies.view(slot), &self.settings);
                    let _ = self.query_straight(&track, 0.0, usize::MAX, found);
                },
            );
        }
        sort_and_dedup(pairs);
        is_whole
    }

    fn query_straight(
        &self,
        track: &Track<V>,
        spread: f32,
        breadth: usize,
        slots: &mut Vec<u32>,
    ) -> ControlFlow<()> {
        let (still, mut flow) = (
            Path::straight(V::Wide::default()),
            ControlFlow::Continue(()),
        );
        track.chords(&still, [0.0, track.until], spread, |proxy, during| {
            if self
                .broad_phase
                .query_during(proxy, during, breadth, slots)
                .is_break()
            {
                flow = ControlFlow::Break(());
            }
        });
        slots.retain(|&slot| !self.bodies.is_curved(slot));
        slots.sort_unstable();
        slots.dedup();
        flow
    }

    /// Lists the slots of the bodies that `own` may hit, each once, if its velocity may be off by up to `spread`.
    ///
    /// It follows at most `breadth` nodes on each level of a tree. If that leaves any out, it says `Break`.
    pub fn near(
        &self,
        own: BodyView<V>,
        sight: Sight,
        spread: f32,
        breadth: usize,
        slots: &mut Vec<u32>,
    ) -> ControlFlow<()> {
        let bodies = &self.bodies;
        slots.clear();
        let mut flow = ControlFlow::Continue(());
        if !own.is_curved() {
            flow = self.broad_phase.query(&own.proxy(), spread, breadth, slots);
            if bodies.curved() == 0 {
                return flow;
            }
            slots.retain(|&slot| !bodies.is_curved(slot));
        }

        let until = own.lasts_until(self.reach(own.horizon, sight));
        let track = Track::new(own, until.into(), &self.settings);
        // Where a path is not known, or the slices do not reach, it could be anything.
        let mut take_all = |all: &mut dyn Iterator<Item = u32>, slots: &mut Vec<u32>| {
            slots.extend(all.take(breadth.saturating_mul(8)));
            if all.next().is_some() {
                flow = ControlFlow::Break(());
            }
        };
        let mut flows = [ControlFlow::Continue(()); 2];
        if track.until < until.into() {
            let all = 0..bodies.records().len() as u32;
            take_all(
                &mut all.filter(|&slot| !bodies.view(slot).is_vacant()),
                slots,
            );
        } else {
            if own.is_curved() {
                flows[0] = self.query_straight(&track, spread, breadth, slots);
            }
            if until <= bodies.reach() {
                flows[1] = self.curves.query(&track, spread, bodies, breadth, slots);
                take_all(&mut self.curves.cut_short.iter().copied(), slots);
            } else {
                take_all(&mut bodies.curved_slots(), slots);
            }
        }
        slots.sort_unstable();
        slots.dedup();
        flows.into_iter().chain([flow]).try_for_each(|flow| flow)
    }
}
