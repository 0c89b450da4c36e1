//! Writes an event's touches into the journeys of its members.

use bevy_math::DVec3;

use super::island::{Cast, Island, Target, Touch};
use super::member::{Member, Phase};
use super::onsets::{Onset, SETTLING_HOP};
use crate::geometry::{Impact, PredictionVector, WideVector};
use crate::world::store::Contact;

impl<'a, V: PredictionVector> Island<'a, V> {
    /// Records each touch, as an impact or as a contact that a member starts with.
    pub(super) fn record_touches(&self, cast: &mut Cast<'a, V>) {
        let has_impact = self
            .touches
            .iter()
            .any(|touch| touch.onset == Onset::Impact);
        for touch in &self.touches {
            // A member that is knocked into something that it was only touching, and rebounds from that, strikes it too.
            let is_knocked = has_impact && touch.speed > touch.rest_speed && touch.pressing == 0.0;
            match touch.onset {
                Onset::Impact => self.record(cast, touch),
                Onset::Resting if is_knocked => self.record(cast, touch),
                Onset::Resting => {
                    self.record_start(cast, touch, touch.speed.min(0.0), touch.is_support(cast))
                }
                Onset::Bend | Onset::Settling => self.record_start(cast, touch, touch.speed, true),
            }
        }
    }

    /// A touch as a contact of its first side.
    pub(super) fn contact(&self, touch: &Touch, normal: DVec3, speed: f64) -> Contact<V> {
        let [point, normal] =
            [touch.point, normal + 0.0].map(|vector| V::narrow(V::Wide::from_3d(vector)));
        Contact {
            ids: touch.ids,
            impact: Impact::new(
                self.time as f32,
                self.time as f32,
                point,
                normal,
                speed as f32 + 0.0,
            ),
        }
    }

    /// Adds an impact to the journeys of the members on its two sides, and notes an immovable craft that it stops.
    fn record(&self, cast: &mut Cast<'a, V>, touch: &Touch) {
        let contact = self.contact(touch, self.facets[touch.facet].near.normal, touch.speed);
        cast.members[touch.members.0].journey.impacts.push(contact);
        match self.facets[touch.facet].other {
            Target::Member(other, _) if cast.members[other].is_active() => {
                cast.members[other].journey.impacts.push(contact.reversed())
            }
            Target::Immovable(body) if body.rules().stops_at_impact => {
                _ = cast.stops.entry(body.craft()).or_insert(self.time)
            }
            _ => {}
        }
    }

    /// Adds a touch that is no impact to the journeys of those of its members that are just starting.
    fn record_start(&self, cast: &mut Cast<'a, V>, touch: &Touch, speed: f64, is_support: bool) {
        let mut contact = self.contact(touch, touch.constraint.normal, speed);
        if speed >= -touch.rest_speed {
            contact.impact.exit_time = f32::INFINITY;
        }
        for (member, contact) in [
            (Some(touch.members.0), contact),
            (touch.members.1, contact.reversed()),
        ] {
            // A craft that is about to settle from a tiny hop counts as standing already.
            let is_settling = |member: &Member<V>| {
                is_support
                    && self.time < member.start + 2.0 * SETTLING_HOP
                    && member.journey.supports.is_empty()
                    && member.journey.impacts.is_empty()
            };
            if let Some(member) = member
                .map(|member| &mut cast.members[member])
                .filter(|member| member.phase == Phase::Starting || is_settling(member))
            {
                if is_support {
                    &mut member.journey.supports
                } else {
                    &mut member.journey.touches
                }
                .push(contact);
            }
        }
    }
}
