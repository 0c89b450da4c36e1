//! Turns a pair of bodies into a threat.

use bevy_ecs::prelude::*;

use super::list::Threat;
use super::tracking::ThreatTracker;
use crate::bodies::BodyView;
use crate::geometry::{Impact, PredictionVector};
use crate::narrow_phase::{self, Budget};
use crate::pipeline::LatestTick;
use crate::scene::Stops;

pub(super) struct Lookout<'a, V: PredictionVector> {
    pub latest: &'a LatestTick<V>,
    pub tracker: &'a mut ThreatTracker,
    pub stops: Stops<'a, V>,
    pub budget: Budget,
}

impl<V: PredictionVector> Lookout<'_, V> {
    /// What `other` is to `own`, within the horizon of `own` alone.
    pub fn test(&mut self, own: BodyView<V>, other: BodyView<V>) -> Option<Threat> {
        if !own.pairs_with(other) {
            return None;
        }
        let found = narrow_phase::impact(
            [own, other],
            own.horizon,
            &self.latest.settings,
            &mut self.budget,
        );
        let (impact, approach) = found.ok()??;
        let threat = self.threat([own.entity, other.entity], impact, approach.clearance);
        self.stops
            .both_last(own, other, impact.time)
            .then_some(threat)
    }

    pub fn threat(&self, [own, other]: [Entity; 2], impact: Impact<V>, clearance: f32) -> Threat {
        let (plane, speed) = (self.latest.settings.plane, impact.closing_speed);
        Threat::new(other, own, impact.time, clearance, speed)
            .with_contact(plane.lift(impact.point), plane.lift(impact.normal))
    }
}
