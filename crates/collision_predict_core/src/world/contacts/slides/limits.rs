//! Works out for how long the forces of the present instant hold.

use bevy_math::DVec3;

use super::forces::{AT_REST, End, Slide};
use crate::geometry::PredictionVector;
use crate::solve::impulses::Mass;
use crate::solve::{COPLANAR, CutShort, Proximity};
use crate::world::contacts::island::Target;
use crate::world::contacts::member::{INSTANT, TURN};

/// In one leg, the direction of a slip turns by at most this many radians...
const VEER: f64 = 0.1;
/// ...unless the leg would then be shorter than this many seconds.
pub(super) const SHORTEST_VEER: f64 = 1.0 / 32.0;
/// The direction of a slide turns by at most this many radians. Its leg is exact all the same.
const SWERVE: f64 = 0.3;
/// While friction and drag act together, a leg lasts at most this many time constants of the drag.
const DECAY: f64 = 0.3;
/// A slide is on an edge if its normal has turned by this share of the tolerance, at the radius, halfway to the end of its face.
const ON_EDGE: f64 = 1.0 / 64.0;
/// On a surface that accelerates, a leg lasts at most this many seconds.
const LONGEST_RIDE: f64 = 1.0 / 8.0;

impl<V: PredictionVector> Slide<'_, '_, V> {
    /// For how many seconds the friction of a row stays much as it is in the present instant.
    pub(super) fn limit_by_slip(&mut self, index: usize) -> f64 {
        let (row, now) = (&self.rows[index], &self.constraints[index]);
        let (member, slip) = (self.member(row), row.start.slipping(&self.island.masses));
        if !row.is_loaded || now.friction + now.grip == 0.0 {
            return f64::INFINITY;
        } else if self.touch(row).is_some_and(|touch| touch.walker.is_some()) {
            let (brake, drag) = (f64::from(member.response.deceleration), member.forces.drag);
            let is_slowing = member.hugs_ground() && slip.length() > member.tolerance.seam * drag;
            let stop = if brake > 0.0 && slip.length() > brake * INSTANT {
                slip.length() / brake
            } else {
                f64::INFINITY
            };
            return stop.min(if is_slowing && brake > 0.0 {
                DECAY / drag
            } else {
                f64::INFINITY
            });
        }
        // The solver leaves an error in proportion to the fastest member's speed, which no further leg would take off.
        let speeds = self.island.masses.iter().map(|mass| mass.velocity.length());
        let error = speeds.fold(member.tolerance.touch, f64::max) * AT_REST.sqrt();
        // In a wedge, friction may be at its limit although nothing slips.
        if !now.is_slipping()
            || slip.length().max(now.slipping(self.masses).length()) <= error * AT_REST.sqrt()
        {
            // The last trace of a slide is taken off at once, so that the member is then quite still.
            let speed = (member.mass.velocity - now.surface).length();
            // If that has just been tried, another contact keeps the member from being quite still.
            let was_tried = (member.last_leg / INSTANT - 1.0).abs() < AT_REST.sqrt();
            return if speed <= 2.0 * slip.length() && speed > error && !was_tried {
                INSTANT
            } else {
                f64::INFINITY
            };
        }
        let rate = (now.slipping(self.masses) - slip) / INSTANT;
        let way = slip.try_normalize().unwrap_or(rate.normalize_or_zero());
        let sticks_in = Some(-slip.length() / rate.dot(way))
            .filter(|&seconds| seconds > 0.0)
            .unwrap_or(f64::INFINITY);
        // A slip that shrinks turns ever faster, unless it shrinks straight to nothing.
        let (across, along) = (
            rate.reject_from_normalized(way).length(),
            (-rate.dot(way)).max(0.0),
        );
        let veers_in = if across > AT_REST.sqrt() * along {
            VEER * slip.length() / (across + VEER * along)
        } else {
            f64::INFINITY
        };
        self.rows[index].sticks_in = Some(sticks_in);
        sticks_in.min(veers_in.max(SHORTEST_VEER))
    }

    /// For how many seconds the two sides of a row move in much the same way as in the present instant.
    pub(super) fn limit_by_motion(&mut self, index: usize) -> f64 {
        let (row, island, time) = (&self.rows[index], &*self.island, self.island.time);
        let sides = || [row.start.first, row.start.second].into_iter().flatten();
        let centres = |masses: &[Mass]| {
            row.start
                .second
                .map_or(row.start.surface, |side| masses[side.index].velocity)
                - row
                    .start
                    .first
                    .map_or(DVec3::ZERO, |side| masses[side.index].velocity)
        };
        let velocity = centres(&island.masses);
        let (acceleration, mut limit) =
            ((centres(self.masses) - velocity) / INSTANT, f64::INFINITY);
        for member in sides()
            .map(|side| &self.cast.members[island.members[side.index]])
            .filter(|member| member.is_active())
        {
            limit = limit.min(member.end_by_drive(true) - time);
            let (drag, speed) = (
                member.forces.drag.max(member.twirl.drag),
                member.mass.velocity.length() + member.mass.spin.length() * member.lever,
            );
            let is_mixed = row.start.second.is_some()
                || (row.is_loaded
                    && row.start.friction + row.start.grip > 0.0
                    && member.stride.is_none());
            if is_mixed && speed + acceleration.length() / drag > member.tolerance.seam * drag {
                limit = limit.min(DECAY / drag);
            }
            limit = limit.min(TURN * member.pull(&self.cast.field, 0.0).1);
            limit = member
                .rebounds
                .iter()
                .fold(limit, |limit, rebound| limit.min(rebound.time - time));
        }
        let Some(touch) = row.touch.map(|touch| &island.touches[touch]) else {
            return row.arm.map_or(limit, |arm| limit.min(arm.longest_leg()));
        };
        for facet in island
            .facets
            .iter()
            .filter(|facet| Some(facet.touch) == row.touch)
        {
            if let Target::Immovable(body, _) = facet.other {
                let end = self.cast.steadiness(body, time).1;
                limit = limit.min(self.cast.lasts_until(body, end) - time);
                if !touch.is_steady {
                    limit = body.spins().fold(limit.min(LONGEST_RIDE), |limit, spin| {
                        limit.min(TURN / spin.rate())
                    });
                }
            }
        }
        if !row.is_loaded {
            return limit;
        }
        // The search for the end of a face needs a slide that neither turns back nor veers far.
        let way = velocity.normalize_or_zero();
        let is_under_way =
            velocity.length_squared() > acceleration.length() * self.member(row).tolerance.touch;
        let turns_back_in = Some(-velocity.length() / acceleration.dot(way))
            .filter(|&seconds| seconds > 0.0 && is_under_way);
        let veers_in =
            Some(SWERVE * velocity.length() / acceleration.reject_from_normalized(way).length())
                .filter(|&seconds| seconds > 0.0);
        [
            turns_back_in,
            veers_in.map(|seconds| seconds.max(4.0 * SHORTEST_VEER)),
        ]
        .into_iter()
        .flatten()
        .fold(limit, f64::min)
    }

    /// Shortens a leg of some `seconds` to end where the first of its flat surfaces does. A row whose surface is not flat and
    /// steady gets an [`End`].
    pub(super) fn limit_by_faces(&mut self, mut seconds: f64) -> Result<f64, CutShort> {
        let (island, time) = (&*self.island, self.island.time);
        for index in 0..self.rows.len() {
            let Some((number, touch)) = self.rows[index]
                .touch
                .map(|number| (number, &island.touches[number]))
            else {
                continue;
            };
            self.rows[index].is_loaded |= self.constraints[index].impulse != 0.0;
            if touch.is_rebounding || (touch.is_steady && !self.rows[index].is_loaded) {
                continue;
            }
            // Ground that was uneven will most likely be so again, unless the member has just gone on in one plane.
            let member = &self.cast.members[touch.members.0];
            let mut may_be_even = member.may_be_on_even_ground
                || member
                    .supports
                    .iter()
                    .any(|it| it.normal.abs_diff_eq(touch.constraint.normal, COPLANAR));
            let (mut end, mut is_flat) = (time, false);
            for facet in island
                .facets
                .iter()
                .filter(|facet| facet.touch == number && touch.is_steady)
            {
                let (tolerance, start) = (
                    self.cast.tolerance(facet.own.0, facet.other),
                    Proximity {
                        normal: touch.constraint.normal,
                        ..island.facets[touch.facet].near
                    },
                );
                let (own_end, travel) =
                    self.cast
                        .meet(facet.own, facet.other, [time, time + seconds], |meeting| {
                            let mut end = meeting.end_of_face(
                                &facet.pieces,
                                &start,
                                time + seconds,
                                tolerance,
                            )?;
                            // A slide that runs nearly along an edge goes some way before it is off the face. But its normal is turning all that time.
                            if end < time + seconds.min(SHORTEST_VEER) && end > time {
                                let middle = meeting.measure(&facet.pieces, time.midpoint(end))?;
                                let turned = middle.normal.distance(facet.near.normal)
                                    * (middle.gap + middle.radii);
                                if turned > ON_EDGE * tolerance.touch {
                                    end = time;
                                }
                            }
                            if may_be_even
                                && end < time + seconds
                                && meeting.travel(end) > 2.0 * tolerance.touch
                            {
                                let further = meeting.end_of_plane(
                                    &start,
                                    [end, time + seconds],
                                    tolerance,
                                )?;
                                (may_be_even, end) = (further > end, further);
                            }
                            Ok((end, meeting.travel(end)))
                        })?;
                if own_end > end {
                    (end, is_flat) = (
                        own_end,
                        own_end == time + seconds || travel > 2.0 * tolerance.touch,
                    );
                }
                if end == time + seconds {
                    break;
                }
            }
            self.cast.members[touch.members.0].may_be_on_even_ground = may_be_even;
            match is_flat {
                true if end < time + seconds => seconds = end - time,
                true => {}
                false => {
                    self.rows[index].end = Some(End {
                        normal: touch.constraint.normal,
                        surface: touch.constraint.surface,
                        correction: 0.0,
                        slip: DVec3::ZERO,
                    })
                }
            }
        }
        Ok(seconds)
    }
}
