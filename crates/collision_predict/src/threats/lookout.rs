//! Turns a pair of bodies into a threat, and lists it.

use bevy_ecs::prelude::*;

use super::list::{Threat, Threats};
use super::tracking::ThreatTracker;
use crate::bodies::{BodyRecord, OrderKey};
use crate::geometry::{Impact, PredictionVector};
use crate::narrow_phase;
use crate::pipeline::LatestTick;

pub(super) struct Lookout<'a, 'w, 's, V: PredictionVector> {
    pub latest: &'a LatestTick<V>,
    pub tracker: &'a mut ThreatTracker,
    pub lists: Query<'w, 's, &'static mut Threats>,
}

impl<V: PredictionVector> Lookout<'_, '_, '_, V> {
    /// What `other` is to `own`, within the horizon of `own` alone.
    pub fn test(&self, own: &BodyRecord<V>, other: &BodyRecord<V>) -> Option<Threat> {
        if !own.filter.admits(other.filter) {
            return None;
        }
        let impact = narrow_phase::impact(own, other, own.horizon, self.latest.settings.touching)?;
        let clearance = narrow_phase::approach(own, other).clearance;
        Some(self.threat(own, other, impact, clearance))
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
