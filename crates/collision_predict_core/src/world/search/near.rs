//! Finds the bodies that one body may hit, for questions and for the pairs of curves.

use std::{borrow::Cow, sync::Arc};

use super::journeys::Journeys;
use super::scene::Scene;
use super::seams::Seams;
use super::sight::Sight;
use super::track::Track;
use crate::geometry::{Body, PredictionVector};
use crate::index::Proxy;
use crate::motion::{Course, Path};
use crate::support::completeness::Completeness;
use crate::world::store::{BodyRecord, BodyView};

impl<V: PredictionVector> Scene<V> {
    /// For how many seconds a body with this `horizon` must be followed along its craft's `course`.
    pub(crate) fn time_to_follow(
        &self,
        horizon: f32,
        course: Option<&Course<V>>,
        sight: Sight,
    ) -> f32 {
        let own = match self.bodies.settings.is_endless(horizon) {
            true => self.bodies.endless_horizon(course),
            false => self.bodies.settings.on_curves(horizon),
        };
        match sight {
            Sight::Own => own,
            Sight::Mutual => own.max(self.bodies.longest_horizon_along(course)),
        }
    }

    /// Adds the slots of the fixed shapes that `own` may hit. If `own` is on a curve, `slots` is also sorted and rid of duplicates.
    pub(super) fn query_fixed(
        &self,
        own: BodyView<V>,
        sight: Sight,
        spread: f32,
        most: usize,
        slots: &mut Vec<u32>,
    ) -> Completeness {
        if self.scenery.is_empty() {
            return Completeness::Whole;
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
            own.longest_horizon()
        } else {
            theirs
        };
        let until = self
            .time_to_follow(own.horizon, own.course(), Sight::Own)
            .max(theirs);
        self.query_fixed_until(own, until, spread, most, slots)
    }

    /// Adds the slots of the fixed shapes that `own` may hit by the time `until`, and then sorts `slots` and removes duplicates.
    pub(crate) fn query_fixed_until(
        &self,
        own: BodyView<V>,
        until: f32,
        spread: f32,
        most: usize,
        slots: &mut Vec<u32>,
    ) -> Completeness {
        let track = Track::new(own, until.into());
        let completeness = track.query(spread, |proxy, during| {
            self.scenery.query(&proxy.ball, during, most, slots)
        });
        slots.sort_unstable();
        slots.dedup();
        completeness
    }

    /// Adds the slots of the straight bodies that a `track` may hit, and then sorts `slots` and removes duplicates.
    pub(super) fn query_straight(
        &self,
        track: &Track<V>,
        spread: f32,
        breadth: usize,
        slots: &mut Vec<u32>,
    ) -> Completeness {
        let completeness = track.query(spread, |proxy, during| {
            self.broad_phase
                .query_during(proxy, during, breadth, slots)
                .into()
        });
        slots.retain(|&slot| !self.bodies.kind(slot).is_curved());
        slots.sort_unstable();
        slots.dedup();
        completeness
    }

    /// Lists the slots of the bodies that `own` may hit, each once, if its velocity may be off by up to `spread`.
    ///
    /// The search follows at most `breadth` nodes on each level of a tree. If that leaves any out, the search is cut off.
    pub(crate) fn near(
        &self,
        own: BodyView<V>,
        sight: Sight,
        spread: f32,
        breadth: usize,
        slots: &mut Vec<u32>,
    ) -> Completeness {
        let mut completeness = self.near_in_place(own, sight, spread, breadth, slots);
        if self.bodies.wrap.is_on() {
            let (seconds, mut more) = (
                self.time_to_follow(own.horizon, own.course(), sight),
                Vec::new(),
            );
            self.across_seams(
                own,
                (seconds, f64::from(spread) * f64::from(seconds)),
                slots,
                &mut |own, slots| {
                    completeness |= self.near_in_place(own, sight, spread, breadth, &mut more);
                    slots.append(&mut more);
                },
            );
        }
        completeness
    }

    /// Adds the slot of every body, for a search that cannot narrow them down.
    fn add_every_body(&self, slots: &mut Vec<u32>) {
        let records = (0..).zip(self.bodies.records());
        slots.extend(
            records
                .filter(|(_, record)| !record.is_vacant())
                .map(|(slot, _)| slot),
        );
    }

    pub(super) fn seams(&self) -> &Seams {
        self.seams.get_or_init(|| {
            // The cache does not cover a body's last step.
            let cache = self
                .curves
                .cache_for(&self.bodies.wrap)
                .filter(|_| !self.bodies.settings.tracks_steps);
            Seams::new(
                &self.bodies,
                cache.map(|cache| (&cache.seams, |slot| cache.holds(slot))),
            )
        })
    }

    /// Has `search` add to `slots` for each other image of `own` that may meet a body within some `seconds`, if it is widened by some
    /// `room`. No slot is then in the list twice.
    pub(super) fn across_seams(
        &self,
        own: BodyView<V>,
        (seconds, room): (f32, f64),
        slots: &mut Vec<u32>,
        search: &mut dyn FnMut(BodyView<V>, &mut Vec<u32>),
    ) {
        match self.seams().laps(own, seconds, room) {
            _ if !self.bodies.wrap.repeats(own.ball.radius.into()) => {}
            Some(laps) => {
                for lap in laps {
                    let record = &BodyRecord {
                        ball: own.ball.in_lap(lap),
                        ..*own
                    };
                    search(BodyView { record, ..own }, slots);
                }
            }
            None => self.add_every_body(slots),
        }
        slots.sort_unstable();
        slots.dedup();
    }

    /// Like [`near`](Self::near), but does not look across the edge of a world that wraps.
    pub(super) fn near_in_place(
        &self,
        own: BodyView<V>,
        sight: Sight,
        spread: f32,
        breadth: usize,
        slots: &mut Vec<u32>,
    ) -> Completeness {
        let completeness = self.near_unfixed(own, sight, spread, breadth, slots);
        for journeys in [Some(&self.journeys), self.all_journeys.get()]
            .into_iter()
            .flatten()
        {
            self.add_followed(journeys, own, spread, slots);
        }
        let fixed = self.query_fixed(own, sight, spread, breadth.saturating_mul(8), slots);
        // A body that has been roused is both followed and fixed.
        if self.bodies.has_dormant() {
            slots.sort_unstable();
            slots.dedup();
        }
        completeness | fixed
    }

    /// Adds the slots of the bodies among some `journeys` that `own` may hit, if its velocity may be off by up to `spread`. No
    /// slot is then in the list twice.
    pub(crate) fn add_followed(
        &self,
        journeys: &Journeys<V>,
        own: BodyView<V>,
        spread: f32,
        slots: &mut Vec<u32>,
    ) {
        self.add_followed_until(journeys, own, journeys.until, spread, slots);
    }

    /// Like [`add_followed`](Self::add_followed), up to the time `until`.
    pub(crate) fn add_followed_until(
        &self,
        journeys: &Journeys<V>,
        own: BodyView<V>,
        until: f32,
        spread: f32,
        slots: &mut Vec<u32>,
    ) {
        if !journeys.slots.is_empty() {
            journeys.query(&self.bodies, &Track::new(own, until.into()), spread, slots);
            slots.sort_unstable();
            slots.dedup();
        }
    }

    /// Lists, each once, the slots of the bodies that a `proxy` may touch while it follows a `path` between two times. Of the
    /// followed bodies it lists only those that are among the `journeys`.
    pub(crate) fn near_path(
        &self,
        (proxy, path): (Proxy<V>, &Path<V::Wide>),
        [from, until]: [f64; 2],
        journeys: &[Arc<Journeys<V>>],
        slots: &mut Vec<u32>,
    ) {
        let track = Track {
            proxy: Proxy {
                horizon: (until as f32).next_up(),
                ..proxy
            },
            path: Cow::Borrowed(path),
            from,
            until,
        };
        slots.clear();
        self.near_track(&track, journeys, slots);
        if self.bodies.wrap.is_on() {
            self.near_other_images(track, journeys, slots);
        }
        slots.sort_unstable();
        slots.dedup();
    }

    /// Adds the slots of the bodies that a `track` may meet across the edge of a world that wraps.
    #[inline(never)]
    fn near_other_images(
        &self,
        mut track: Track<V>,
        journeys: &[Arc<Journeys<V>>],
        slots: &mut Vec<u32>,
    ) {
        // The seams know nothing of where these journeys lead.
        journeys
            .iter()
            .for_each(|journeys| slots.extend(&journeys.slots));
        let (ball, mut more) = (track.proxy.ball, Vec::new());
        let Some(laps) = self.seams().laps_of_track(&self.bodies, &track) else {
            return self.add_every_body(slots);
        };
        for lap in laps {
            track.proxy.ball = ball.in_lap(lap);
            self.near_track(&track, &[], &mut more);
            slots.append(&mut more);
        }
    }

    fn near_track(&self, track: &Track<V>, journeys: &[Arc<Journeys<V>>], slots: &mut Vec<u32>) {
        let (bodies, until) = (&self.bodies, track.until);
        if bodies.unfixed() > bodies.curved() {
            self.query_straight(track, 0.0, usize::MAX, slots);
        }
        if bodies.sliced() > 0 {
            if until <= bodies.longest_horizon().into() && !self.curves.is_skipped {
                self.curves.query(track, 0.0, bodies, usize::MAX, slots);
            } else {
                slots.extend(bodies.curved_slots());
            }
        }
        match self.scenery.few() {
            Some(few) => slots.extend(few),
            None => {
                _ = track.query(0.0, |proxy, during| {
                    self.scenery.query(&proxy.ball, during, usize::MAX, slots)
                })
            }
        }
        journeys
            .iter()
            .for_each(|journeys| journeys.query(bodies, track, 0.0, slots));
    }

    /// Like [`near`](Self::near), but leaves out the fixed shapes. If the path of `own` is not known far enough, it
    /// lists every body.
    fn near_unfixed(
        &self,
        own: BodyView<V>,
        sight: Sight,
        spread: f32,
        breadth: usize,
        slots: &mut Vec<u32>,
    ) -> Completeness {
        let bodies = &self.bodies;
        slots.clear();
        let mut completeness = Completeness::Whole;
        if !own.is_curved() {
            completeness = self
                .broad_phase
                .query(&own.proxy(), spread, breadth, slots)
                .into();
            if bodies.curved() == 0 {
                return completeness;
            }
            slots.retain(|&slot| !bodies.kind(slot).is_curved());
        }

        let until = own.lasts_until(self.time_to_follow(own.horizon, own.course(), sight));
        let track = Track::new(own, until.into());
        // Beyond the known part of a path, or beyond the last slice, no body can be ruled out.
        let mut take_all = |all: &mut dyn Iterator<Item = u32>, slots: &mut Vec<u32>| {
            slots.extend(all.take(breadth.saturating_mul(8)));
            if all.next().is_some() {
                completeness = Completeness::CutOff;
            }
        };
        let mut parts = [Completeness::Whole; 2];
        if track.until < until.into() {
            let all = 0..bodies.records().len() as u32;
            take_all(
                &mut all.filter(|&slot| !bodies.view(slot).is_vacant()),
                slots,
            );
        } else {
            if own.is_curved() {
                parts[0] = self.query_straight(&track, spread, breadth, slots);
            }
            let is_sliced = bodies.is_endless()
                && self.bodies.settings.on_curves(own.horizon) <= bodies.longest_horizon();
            if (is_sliced || until <= bodies.longest_horizon()) && !self.curves.is_skipped {
                parts[1] = self.curves.query(&track, spread, bodies, breadth, slots);
                take_all(&mut self.curves.short_paths.iter().copied(), slots);
            } else {
                take_all(&mut bodies.curved_slots(), slots);
            }
        }
        slots.sort_unstable();
        slots.dedup();
        parts[0] | parts[1] | completeness
    }
}
