//! Writes an event's touches into the journeys of its members.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::island::{Cast, Island, Onset, Target, Touch};
use super::member::{Member, Phase};
use super::onsets::SETTLING_HOP;
use crate::geometry::{Impact, PredictionVector, WideVector};
use crate::world::store::Contact;

/// The cosine of 0.005 radians. Crates in a stack are turned by less than that, and a ball is then all but on their seam.
const FLUSH: f64 = 0.999_987;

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
    pub(super) fn contact(
        &self,
        cast: &Cast<V>,
        touch: &Touch,
        normal: DVec3,
        speed: f64,
    ) -> Contact<V> {
        let [point, normal] = [
            cast.stage.scene.bodies.wrap.inside(touch.point),
            normal + 0.0,
        ]
        .map(|vector| V::narrow(V::Wide::from_3d(vector)));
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

    /// A touch that goes on, as a contact of one `member`. Also returns whether it is a support.
    pub(super) fn lasting_contact(
        &self,
        cast: &Cast<V>,
        touch: &Touch,
        member: usize,
    ) -> (Contact<V>, bool) {
        let mut contact = self.contact(cast, touch, touch.constraint.normal, 0.0);
        contact.impact.exit_time = f32::INFINITY;
        let own = if touch.members.0 == member {
            contact
        } else {
            contact.reversed()
        };
        (own, touch.is_support(cast))
    }

    /// Adds an impact to the journeys of the members on its two sides, and notes an immovable craft that it stops.
    fn record(&self, cast: &mut Cast<'a, V>, touch: &Touch) {
        let leader = &self.facets[touch.facet];
        let contact = self.contact(cast, touch, leader.near.normal, touch.speed);
        // One touch stands for all the surfaces in one plane. Those of other bodies that are flush with it are hit too.
        let mut ids = SmallVec::<[_; 2]>::from_slice(&[touch.ids]);
        for facet in self
            .facets
            .iter()
            .filter(|facet| facet.touch == leader.touch && facet.other.member().is_none())
        {
            let own = [cast.part(facet.own).body.id, cast.body(facet.other).id];
            let is_flush = facet.near.normal.dot(leader.near.normal) > FLUSH
                && facet.near.gap
                    <= leader.near.gap + cast.tolerance(facet.own.0, facet.other).seam;
            if is_flush && facet.own.0 == touch.members.0 && ids.iter().all(|it| it[1] != own[1]) {
                ids.push(own);
            }
        }
        cast.members[touch.members.0]
            .journey
            .impacts
            .extend(ids.into_iter().map(|ids| Contact { ids, ..contact }));
        match self.facets[touch.facet].other {
            Target::Member(other, ..) if cast.members[other].is_active() => {
                cast.members[other].journey.impacts.push(contact.reversed())
            }
            Target::Immovable(body, _) if body.rules().stops_at_impact => {
                _ = cast.stops.entry(body.craft()).or_insert(self.time)
            }
            _ => {}
        }
    }

    /// Adds a touch that is no impact to the journeys of those of its members that are just starting.
    fn record_start(&self, cast: &mut Cast<'a, V>, touch: &Touch, speed: f64, is_support: bool) {
        let mut contact = self.contact(cast, touch, touch.constraint.normal, speed);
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
