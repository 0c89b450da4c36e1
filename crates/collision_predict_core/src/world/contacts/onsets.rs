//! Tells an impact from a craft that only settles on its support, or that slides or walks onto the next surface.

use bevy_math::DVec3;

use super::island::{Cast, Facet, Island, Onset, Touch};
use super::member::{Phase, Support};
use crate::geometry::PredictionVector;
use crate::motion::BEND;
use crate::solve::CutShort;

/// A landing from a hop of less than this many seconds is a craft settling on its support, and not an impact.
pub(super) const SETTLING_HOP: f64 = 1.0 / 8.0;
/// So is a landing from a hop that is lower than this share of the craft's thickness, if the craft walks or skims.
const SKIMMING_HOP: f64 = 0.25;
/// An engine lets a body at rest stray by less than this share of its thickness.
const JITTER: f64 = 0.02;
/// A craft skims if it lands at less than this slope.
const SKIMMING_SLOPE: f64 = 0.3;

impl<'a, V: PredictionVector> Island<'a, V> {
    /// How a `touch` that closes at this `speed` came about.
    pub(super) fn onset(
        &self,
        cast: &Cast<'a, V>,
        touch: &Touch,
        speed: f64,
    ) -> Result<Onset, CutShort> {
        if speed <= touch.rest_speed {
            return Ok(Onset::Resting);
        }
        let (member, normal) = (&cast.members[touch.members.0], touch.constraint.normal);
        let is_resumed = |side: usize| {
            let (member, normal) = (
                &cast.members[side],
                touch.normal_from(side).unwrap_or_default(),
            );
            member.driving.is_some_and(|it| {
                it.is_resumed(normal, self.time) && !member.can_stand_on(normal, &cast.field)
            })
        };
        if is_resumed(touch.members.0) || touch.members.1.is_some_and(is_resumed) {
            return Ok(Onset::Resting);
        }
        let (walks, pull) = (
            member.can_stand_on(normal, &cast.field),
            member.pull(&cast.field, 0.0).0,
        );
        if member.phase == Phase::Starting && walks {
            // A game gives its character a level velocity, whatever the slope under it.
            let falling = -touch
                .constraint
                .velocity(&self.masses)
                .dot(pull.normalize_or_zero());
            let is_ground = |other: &Touch| {
                other
                    .normal_from(touch.members.0)
                    .is_some_and(|normal| member.can_stand_on(normal, &cast.field))
                    && other.constraint.closing(&self.masses).abs() <= other.rest_speed
            };
            if 2.0 * falling < SETTLING_HOP * touch.pressing || self.touches.iter().any(is_ground) {
                return Ok(Onset::Bend);
            }
        }
        for support in member.supports.iter().filter(|_| touch.members.1.is_none()) {
            let (cosine, is_walking) =
                (support.normal.dot(normal), walks && member.stride.is_some());
            if (cosine >= BEND || is_walking)
                && (support.other == touch.ids[1] || self.is_ramp(cast, touch, support)?)
            {
                return Ok(Onset::Bend);
            }
        }
        // An engine's body jitters on its ground, even if it is not predicted to fall.
        let has_just_begun = speed * (self.time - member.start) < JITTER * member.thickness;
        if member.engine.is_some_and(|engine| {
            has_just_begun && 2.0 * speed < SETTLING_HOP * engine.gravity.as_dvec3().dot(normal)
        }) {
            return Ok(Onset::Settling);
        }
        let along = touch.constraint.velocity(&self.masses);
        let along = (along + normal * speed).length().max(
            (member.mass.velocity - touch.constraint.surface)
                .reject_from_normalized(normal)
                .length(),
        );
        let is_low = speed * speed < 2.0 * touch.pressing * SKIMMING_HOP * member.thickness
            && 2.0 * touch.pressing > pull.length();
        let is_gentle = 2.0 * speed < SETTLING_HOP * touch.pressing
            || (is_low && (walks || speed < SKIMMING_SLOPE * along));
        // A craft that rests on something else is pressed into this surface only by as much as that leaves of its pull.
        let is_airborne = member.supports.is_empty()
            || touch
                .members
                .1
                .is_some_and(|other| cast.members[other].supports.is_empty());
        let theirs = touch
            .members
            .1
            .map_or(DVec3::ZERO, |other| cast.members[other].last_acceleration());
        let is_creeping =
            2.0 * speed < SETTLING_HOP * (member.last_acceleration() - theirs).dot(normal);
        // A craft that is squeezed along a wall may leave it for a moment.
        let is_back = 2.0 * speed < SETTLING_HOP * pull.length()
            && member.covers.iter().any(|cover| {
                cover.other == touch.ids[1] && cover.shelter.normal.dot(normal) > BEND
            });
        Ok(if (is_gentle && is_airborne) || is_creeping || is_back {
            Onset::Settling
        } else {
            Onset::Impact
        })
    }

    /// Whether the body that a member meets carries on the ground of its `support`, and is not something that lies in its way.
    /// That takes a flat face that moves as the ground does. The face must be nearly flush with the ground, or be much larger
    /// than the member.
    fn is_ramp(
        &self,
        cast: &Cast<'a, V>,
        touch: &Touch,
        support: &Support,
    ) -> Result<bool, CutShort> {
        /// The cosine of the sharpest bend onto a small face, which is 15°.
        const FLUSH: f64 = 0.966;
        /// A face is large if it is this many times as wide as the member is thick, which is twice the member's width.
        const LARGE: f64 = 4.0;
        let Facet {
            own,
            other,
            ref pieces,
            near,
            ..
        } = self.facets[touch.facet];
        let (member, face) = (&cast.members[own.0], &pieces[1]);
        let ground = member
            .covers
            .iter()
            .find(|cover| cover.other == support.other)
            .and_then(|cover| cover.velocity);
        let is_coming = ground.is_some_and(|ground| {
            (ground - touch.constraint.surface).dot(near.normal) > touch.rest_speed
        });
        let is_large = || {
            face.plane().is_some()
                || face
                    .points
                    .iter()
                    .any(|point| point.distance(face.points[0]) > LARGE * member.thickness)
        };
        if is_coming || !(support.normal.dot(near.normal) >= FLUSH || is_large()) {
            return Ok(false);
        }
        let before = self.time - 0.01 * cast.members[own.0].thickness / near.velocity.length();
        let then = cast.meet(own, other, [before; 2], |meeting| {
            meeting.measure(pieces, before)
        })?;
        Ok(then.normal.abs_diff_eq(near.normal, 1e-3))
    }
}
