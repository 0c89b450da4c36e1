//! Turns a pair of bodies into a threat, and lists it.

use bevy_ecs::prelude::*;

use super::list::{Threat, Threats};
use super::tracking::ThreatTracker;
use crate::bodies::{BodyRecord, BodyView, OrderKey};
use crate::geometry::{Impact, PredictionVector};
use crate::narrow_phase::{self, Budget};
use crate::pipeline::LatestTick;
use crate::scene::Stops;

pub(super) struct Lookout<'a, 'w, 's, V: PredictionVector> {
    pub latest: &'a LatestTick<V>,
    pub tracker: &'a mut ThreatTracker,
    pub lists: Query<'w, 's, &'static mut Threats>,
    pub stops: Stops<'a, V>,
    pub budget: Budget,
}

impl<V: PredictionVector> Lookout<'_, '_, '_, V> {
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
        let threat = self.threat(&own, &other, impact, approach.clearance);
        self.stops
            .both_last(own, other, impact.time)
            .then_some(threat)
    }

    pub fn threat(
        &self,
        own: &BodyRecord<V>,
        other: &BodyRecord<V>,
        impact: Impact<V>,
        clearance: f32,
    ) -> Threat {
        let (plane, speed) = (self.latest.settings.plane, impact.closing_speed);
        Threat {
            point: plane.lift(impact.point),
            direction: plane.lift(impact.normal),
            ..Threat::new(other.entity, own.entity, impact.time, clearance, speed)
        }
    }

    /// `key` is the watcher's.
    pub fn note(&mut self, watcher: Entity, key: OrderKey, threat: Threat) {
        if let Ok(mut threats) = self.lists.get_mut(watcher) {
            let keys = [key, self.latest.bodies.key(threat.other)];
            self.tracker.note(watcher, keys, threat, &mut threats.list);
        }
    }
}
