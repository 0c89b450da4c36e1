//! The second stage of an event: changes velocities so that no touch is closing, and records the impacts.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::island::{Cast, Island, Target, Touch};
use super::member::{Member, Phase};
use super::onsets::{Onset, SETTLING_HOP};
use super::tethers::Arm;
use crate::geometry::{Impact, PredictionVector, WideVector};
use crate::solve::CutShort;
use crate::solve::impulses::{Constraint, Mass, Side, solve};
use crate::world::store::Contact;

/// A rebound that would be over within this many seconds is left out, which is what ends a series of ever smaller bounces.
const SHORTEST_HOP: f64 = 1.0 / 32.0;
/// In one instant, each touch may pass on this many bounces on average. What is left of the impact after that is inelastic.
const BOUNCES_PER_TOUCH: usize = 32;
/// One event pushes a member out of an overlap by at most this share of its thickness, so that it cannot be pushed through a wall.
const MOST_PUSH: f64 = 0.05;

impl<'a, V: PredictionVector> Island<'a, V> {
    /// Resolves the impacts of the island. `elapsed` holds how long each member's last leg was. Returns `false` if a member is being
    /// crushed.
    pub fn resolve_impacts(
        &mut self,
        cast: &mut Cast<'a, V>,
        places: &[Option<usize>],
        elapsed: &[f64],
    ) -> Result<bool, CutShort> {
        self.begin_curves(cast);
        self.rebound(cast, places);
        if self.touches.is_empty() {
            self.members
                .iter()
                .for_each(|&index| cast.members[index].stride = None);
            let mut tethers = self.tethers(cast, |member| member.plan.is_none());
            return Ok(tethers.is_empty() || solve(&mut self.masses, &mut tethers));
        }
        self.keep_to_supports(cast);
        // A corner that swings into a surface strikes it even if its craft is not closing.
        let closing = |touch: &Touch| {
            let near = &self.facets[touch.facet].near;
            let has_stopped = |member: usize| {
                cast.members[member].journey.arrival.stopped_turning == Some(self.time)
            };
            let has_swung =
                has_stopped(touch.members.0) || touch.members.1.is_some_and(has_stopped);
            touch.constraint.closing(&self.masses).max(if has_swung {
                -near.velocity.dot(near.normal)
            } else {
                f64::MIN
            })
        };
        let mut speeds: SmallVec<[f64; 4]> = self.touches.iter().map(closing).collect();
        let mut onsets = SmallVec::<[Onset; 4]>::new();
        for (touch, &speed) in self.touches.iter().zip(&speeds) {
            onsets.push(self.onset(cast, touch, speed)?);
        }
        let originals: SmallVec<[Constraint; 2]> =
            self.touches.iter().map(|touch| touch.constraint).collect();
        let arriving: SmallVec<[DVec3; 4]> = self.masses.iter().map(|mass| mass.velocity).collect();
        let walkers = self.begin_strides(cast, elapsed);
        let walking: SmallVec<[DVec3; 4]> = self.masses.iter().map(|mass| mass.velocity).collect();
        let mut kept_speed = None;
        for index in (0..self.touches.len()).filter(|&index| onsets[index] != Onset::Resting) {
            let touch = &mut self.touches[index];
            let engine = cast.members[touch.members.0].engine.filter(|_| {
                touch
                    .members
                    .1
                    .is_none_or(|other| cast.members[other].engine.is_some())
            });
            if let Some(engine) = engine.filter(|_| touch.walker.is_none()) {
                self.see_as_engine(cast, index, engine)?;
            } else if onsets[index] == Onset::Bend && touch.walker.is_none() {
                kept_speed = Some((
                    index,
                    core::mem::take(&mut touch.restitution) * speeds[index],
                ));
            }
        }
        self.bounce(cast, &mut |index, speed| {
            speeds[index] = speeds[index].max(speed)
        });
        let mut constraints: SmallVec<[Constraint; 2]> =
            self.touches.iter().map(|touch| touch.constraint).collect();
        constraints.extend(self.tethers(cast, |_| true));
        let is_free = solve(&mut self.masses, &mut constraints);
        if let Some((index, rebound)) = kept_speed {
            self.turn_into_slide(index, rebound);
        }
        self.end_strides(cast, &walkers, &walking);

        for (index, touch) in self.touches.iter().enumerate() {
            // A member that is knocked into something that it was only touching, and rebounds from that, strikes it too.
            let is_knocked = onsets[index] == Onset::Resting
                && speeds[index] > touch.rest_speed
                && touch.pressing == 0.0
                && onsets.contains(&Onset::Impact);
            match onsets[index] {
                Onset::Impact => self.record(cast, touch, originals[index].normal, speeds[index]),
                _ if is_knocked => self.record(cast, touch, originals[index].normal, speeds[index]),
                Onset::Resting => {
                    self.record_start(cast, touch, speeds[index].min(0.0), touch.is_support(cast))
                }
                Onset::Bend | Onset::Settling => {
                    self.record_start(cast, touch, speeds[index], true)
                }
            }
        }
        for (touch, original) in self.touches.iter_mut().zip(originals) {
            // An engine keeps its levers and its normal until the rebound.
            if !touch.is_rebounding {
                (touch.constraint.first, touch.constraint.second) =
                    (original.first, original.second);
                (touch.constraint.normal, touch.constraint.push) =
                    (original.normal, original.normal);
            }
        }
        self.leave_plans(cast, &arriving);
        self.remove_overlaps(cast);
        Ok(is_free)
    }

    /// The constraints of the tethers of the members that are `wanted`.
    fn tethers(&self, cast: &Cast<'a, V>, wanted: fn(&Member<V>) -> bool) -> Vec<Constraint> {
        let members = self
            .members
            .iter()
            .map(|&index| &cast.members[index])
            .enumerate();
        let arms = members
            .filter(|(_, member)| wanted(member))
            .filter_map(|(place, member)| member.arm(place, &cast.field));
        arms.flat_map(Arm::constraints).collect()
    }

    /// Gives each member that starts in free flight the velocity of the curve that passes through its game's integration steps.
    fn begin_curves(&mut self, cast: &Cast<'a, V>) {
        for (place, &index) in self.members.iter().enumerate() {
            let (member, masses) = (&cast.members[index], &self.masses);
            let rests = |touch: &Touch| {
                touch.normal_from(index).is_some()
                    && touch.constraint.closing(masses).abs() <= touch.rest_speed
            };
            if member.phase == Phase::Starting
                && member.plan.is_none()
                && member.course.step.seconds != 0.0
                && !self.touches.iter().any(rests)
            {
                self.masses[place].velocity = match member.course.is_attracted {
                    true => cast.field.starting_velocity(member.course),
                    false => member.course.ballistic().velocity,
                }
                .to_3d();
            }
        }
    }

    /// Takes away what little velocity the members have across the surfaces that they rest on. A member that follows a curve
    /// keeps its speed, since that velocity is only the error of its last leg.
    fn keep_to_supports(&mut self, cast: &Cast<'a, V>) {
        /// A leg turns by about a tenth of a radian, so a larger share of the speed than this is no error.
        const MOST_ERROR: f64 = 0.15;
        let is_kept = |touch: &&Touch| {
            let error = if touch.is_continued {
                MOST_ERROR * touch.constraint.velocity(&self.masses).length()
                    + SHORTEST_HOP * touch.pressing / 2.0
            } else {
                0.0
            };
            let closing = touch.constraint.closing(&self.masses);
            closing != 0.0
                && closing.abs() <= touch.rest_speed + error
                && cast.members[touch.members.0].plan.is_none()
        };
        let kept: SmallVec<[&Touch; 2]> = self.touches.iter().filter(is_kept).collect();
        let mut constraints: SmallVec<[Constraint; 2]> = kept
            .iter()
            .map(|touch| Constraint {
                holds: true,
                friction: 0.0,
                ..touch.constraint
            })
            .collect();
        let before = self.masses[0].velocity;
        if !constraints.is_empty() {
            solve(&mut self.masses, &mut constraints);
        }
        if let ([touch], [Mass { velocity, .. }]) = (&kept[..], &mut self.masses[..])
            && touch.is_continued
            && touch.is_steady
        {
            let [old, new] =
                [before, *velocity].map(|velocity| velocity - touch.constraint.surface);
            *velocity = touch.constraint.surface
                + new * (old.length() / new.length()).min(1.0 + MOST_ERROR * MOST_ERROR);
        }
    }

    /// Applies the bounces one at a time, hardest first, so that an impact is passed along a row of balls. `note` is given the
    /// index of each touch that bounces, and its closing speed.
    fn bounce(&mut self, cast: &Cast<'a, V>, note: &mut dyn FnMut(usize, f64)) {
        for _ in 0..BOUNCES_PER_TOUCH * self.touches.len().min(BOUNCES_PER_TOUCH) {
            // An engine makes only those bodies rebound that were closing at the start.
            let may_bounce = |touch: &Touch| {
                touch.restitution > 0.0
                    && [Some(touch.members.0), touch.members.1]
                        .into_iter()
                        .flatten()
                        .any(|member| cast.members[member].engine.is_none())
            };
            let speeds = self
                .touches
                .iter()
                .enumerate()
                .filter(|(_, touch)| may_bounce(touch))
                .map(|(index, touch)| (index, touch.constraint.closing(&self.masses)));
            let rebounds = |&(index, speed): &(usize, f64)| {
                let touch = &self.touches[index];
                speed > touch.rest_speed
                    && 2.0 * speed * touch.restitution > SHORTEST_HOP * touch.pressing
                    && touch.constraint.inverse_mass(&self.masses) > 0.0
            };
            let Some((index, speed)) = speeds
                .filter(rebounds)
                .reduce(|best, next| if next.1 > best.1 { next } else { best })
            else {
                return;
            };
            let touch = &self.touches[index];
            Constraint {
                parting: touch.restitution * speed,
                ..touch.constraint
            }
            .relax(&mut self.masses);
            note(index, speed);
        }
    }

    /// Gives a member that has followed a bend the energy of the `rebound` that it did not make, as speed along the surface.
    fn turn_into_slide(&mut self, index: usize, rebound: f64) {
        let constraint = self.touches[index].constraint;
        if let Some(Mass { velocity, .. }) =
            constraint.first.map(|side| &mut self.masses[side.index])
        {
            let sliding = *velocity - constraint.surface;
            *velocity = constraint.surface
                + sliding.normalize_or_zero() * libm::hypot(sliding.length(), rebound);
        }
    }

    /// Takes a member off its planned path if a contact has changed the velocity with which it was `arriving`, or if the plan
    /// leads into a surface.
    fn leave_plans(&mut self, cast: &mut Cast<'a, V>, arriving: &[DVec3]) {
        /// A plan that is laid along a slope in `f32` runs into it by less than this share of its speed.
        const ALONG: f64 = 1e-4;
        for (place, &index) in self.members.iter().enumerate() {
            let member = &mut cast.members[index];
            let is_turned = self.masses[place].velocity.distance(arriving[place])
                > ALONG * arriving[place].length();
            let is_simulated = !member.course.has_games_plan();
            let is_in_way = |touch: &Touch| {
                let is_pressed = is_simulated
                    && touch.pressing > 0.0
                    && touch.constraint.closing(&self.masses).abs() <= touch.rest_speed;
                touch.normal_from(index).is_some()
                    && (is_pressed
                        || (member.phase != Phase::Starting
                            && touch.excess < -member.tolerance.seam / 2.0))
            };
            if member.response.is_solid() && (is_turned || self.touches.iter().any(is_in_way)) {
                member.plan = None;
            }
        }
    }

    /// Moves the members so that each touch that is not parting has its gap at rest.
    fn remove_overlaps(&mut self, cast: &mut Cast<'a, V>) {
        let constraint = |touch: &Touch| {
            let member = &cast.members[touch.members.0];
            let rests = touch.constraint.closing(&self.masses) >= -touch.rest_speed
                && !touch.is_rebounding
                && member.plan.is_none();
            let most = MOST_PUSH * member.thickness + 4.0 * member.tolerance.touch;
            let parting = if rests {
                (-touch.excess).min(most)
            } else {
                (-touch.excess).min(0.0)
            };
            let holds =
                rests && touch.excess > 0.0 && (touch.is_continued || touch.walker.is_some());
            let no_lever = |side: Side| Side { lever: 0.0, ..side };
            Constraint {
                first: touch.constraint.first.map(no_lever),
                second: touch.constraint.second.map(no_lever),
                surface: DVec3::ZERO,
                parting,
                holds,
                friction: 0.0,
                ..touch.constraint
            }
        };
        let mut constraints: SmallVec<[Constraint; 2]> =
            self.touches.iter().map(constraint).collect();
        if constraints.iter().all(|it| it.parting <= 0.0 && !it.holds) {
            return;
        }
        let mut shifts: SmallVec<[Mass; 2]> = self
            .masses
            .iter()
            .map(|&mass| Mass {
                velocity: DVec3::ZERO,
                spin: DVec3::ZERO,
                ..mass
            })
            .collect();
        solve(&mut shifts, &mut constraints);
        for (&index, shift) in self.members.iter().zip(&mut shifts) {
            // Walls that are nearly parallel would squeeze a member a long way.
            let member = &mut cast.members[index];
            shift.velocity = shift.velocity.clamp_length_max(
                2.0 * (MOST_PUSH * member.thickness + 4.0 * member.tolerance.touch),
            );
            member.position += shift.velocity;
        }
        for facet in &mut self.facets {
            facet.near.gap += constraints[facet.touch]
                .velocity(&shifts)
                .dot(facet.near.normal);
        }
        for (touch, constraint) in self.touches.iter_mut().zip(&constraints) {
            touch.excess += constraint.velocity(&shifts).dot(constraint.normal);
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
    fn record(&self, cast: &mut Cast<'a, V>, touch: &Touch, normal: DVec3, speed: f64) {
        let contact = self.contact(touch, normal, speed);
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
