//! Finds the bodies that are worth testing: against one another, or against one that asks.

use core::ops::ControlFlow;

use super::curves::{Curves, search_for_each};
use super::scenery::Scenery;
use super::sliced::sort_and_dedup;
use super::track::Track;
use crate::bodies::{BodyStore, BodyView};
use crate::broad_phase::{BroadPhase, Filter, Proxies, SlotPair};
use crate::geometry::{Body, PredictionVector};
use crate::motion::Course;
use crate::parallel::Workers;
use crate::settings::CheckedSettings;

pub(crate) struct Scene<V: PredictionVector> {
    pub settings: CheckedSettings,
    pub bodies: BodyStore<V>,
    /// Of the bodies that fly straight.
    pub broad_phase: BroadPhase<V>,
    pub curves: Curves<V>,
    pub scenery: Scenery,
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
            scenery: Scenery::default(),
        }
    }

    /// How far a body with this `horizon` must be followed along its craft's `course`.
    pub fn reach(&self, horizon: f32, course: Option<&Course<V>>, sight: Sight) -> f32 {
        let own = match self.settings.is_endless(horizon) {
            true => self.bodies.endless_horizon(course),
            false => self.settings.on_curves(horizon),
        };
        match sight {
            Sight::Own => own,
            Sight::Mutual => own.max(self.bodies.reach_along(course)),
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

    /// Lists each pair of a craft's body and a fixed shape that may touch, or that did in the last step, once. Returns
    /// `false` if it left any out, for being more than `most`.
    pub fn find_fixed_pairs(&self, most: usize, pairs: &mut Vec<SlotPair>) -> bool {
        let (bodies, scenery) = (&self.bodies, &self.scenery);
        pairs.clear();
        if scenery.is_empty() {
            return true;
        }
        let span = |slot: u32| {
            [
                -bodies.look_back(),
                bodies.records()[slot as usize].horizon.max(scenery.horizon),
            ]
        };
        let mut slots = Vec::new();
        let is_plain = bodies.curved() == 0 && !self.settings.has_margins;
        bodies.each_unfixed_run(|run| {
            for (slot, own) in (run.start as u32..).zip(&bodies.records()[run]) {
                // With no margins and no curves, a proxy is the body's ball.
                let is_far = match is_plain {
                    true => scenery.is_far_from(&own.ball, [0.0, own.horizon.max(scenery.horizon)]),
                    false => {
                        !bodies.is_curved(slot)
                            && scenery.is_far_from(&bodies.proxy(slot).ball, span(slot))
                    }
                };
                if !is_far && own.filter.is_active() && own.filter.craft != Filter::SCENERY {
                    slots.push(slot);
                }
            }
        });
        Scenery::sort_by_place(bodies, &mut slots);
        search_for_each(
            &slots,
            self.broad_phase.workers(),
            most,
            pairs,
            |slot, found| {
                let (own, ball) = (bodies.view(slot), bodies.proxy(slot).ball);
                if !own.is_curved() {
                    let _ = scenery.query(&ball, span(slot), usize::MAX, found);
                    return;
                }
                if bodies.look_back() > 0.0 {
                    let _ = scenery.query(&ball, [-bodies.look_back(), 0.0], usize::MAX, found);
                }
                let _ = self.query_fixed(own, Sight::Mutual, 0.0, usize::MAX, found);
            },
        )
    }

    /// Adds the fixed shapes that `own` may hit, and leaves each of `slots` once.
    fn query_fixed(
        &self,
        own: BodyView<V>,
        sight: Sight,
        spread: f32,
        most: usize,
        slots: &mut Vec<u32>,
    ) -> ControlFlow<()> {
        if self.scenery.is_empty() {
            return ControlFlow::Continue(());
        }
        let theirs = if sight == Sight::Mutual {
            self.scenery.horizon
        } else {
            0.0
        };
        if !own.is_curved() {
            let (ball, until) = (own.proxy().ball, own.horizon.max(theirs));
            let radius = if spread > 0.0 {
                ball.radius + spread * until
            } else {
                ball.radius
            };
            return self
                .scenery
                .query(&Body { radius, ..ball }, [0.0, until], most, slots);
        }
        // An infinite horizon is replaced by a finite one, so other scenery's finite horizon may be longer.
        let theirs = if theirs == f32::INFINITY {
            own.reach()
        } else {
            theirs
        };
        let until = self
            .reach(own.horizon, own.course(), Sight::Own)
            .max(theirs);
        let track = Track::new(own, until.into(), &self.settings);
        let flow = track.query(spread, |proxy, during| {
            self.scenery.query(&proxy.ball, during, most, slots)
        });
        slots.sort_unstable();
        slots.dedup();
        flow
    }

    fn query_straight(
        &self,
        track: &Track<V>,
        spread: f32,
        breadth: usize,
        slots: &mut Vec<u32>,
    ) -> ControlFlow<()> {
        let flow = track.query(spread, |proxy, during| {
            self.broad_phase.query_during(proxy, during, breadth, slots)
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
        let flow = self.near_unfixed(own, sight, spread, breadth, slots);
        self.query_fixed(own, sight, spread, breadth.saturating_mul(8), slots)?;
        flow
    }

    /// The same but for fixed shapes, which it lists only for a curve that is not known far enough.
    fn near_unfixed(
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

        let until = own.lasts_until(self.reach(own.horizon, own.course(), sight));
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
            let is_sliced =
                bodies.is_endless() && self.settings.on_curves(own.horizon) <= bodies.reach();
            if is_sliced || until <= bodies.reach() {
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
