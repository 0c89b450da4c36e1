//! The second stage of an event: changes velocities so that no touch is closing.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::island::{Cast, Island, Onset, Touch};
use super::member::{Member, Phase};

use crate::geometry::{PredictionVector, WideVector};
use crate::solve::CutShort;
use crate::solve::impulses::{Constraint, Mass, Side, solve};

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
            self.interrupt_replays(cast, places);
            self.find_strains(cast);
            self.begin_strides(cast, elapsed);
            self.end_strides(cast, &[]);
            self.constraints.clear();
            return Ok(self.solve_with_tethers(cast, |member| member.plan.is_none()));
        }
        self.find_onsets(cast)?;
        if self.replay(cast, places)? {
            self.record_touches(cast);
            return Ok(true);
        } else if self.interrupt_replays(cast, places) {
            self.find_onsets(cast)?;
        }
        let planned: Vec<_> = (0..self.members.len())
            .filter(|&place| cast.members[self.members[place]].plan.is_some())
            .map(|place| (place, self.masses[place].velocity))
            .collect();
        self.find_strains(cast);
        let walkers = self.begin_strides(cast, elapsed);
        let mut kept_speed = None;
        for index in 0..self.touches.len() {
            let touch = &mut self.touches[index];
            if touch.onset == Onset::Resting || touch.walker.is_some() {
                continue;
            }
            let is_engines = touch
                .members
                .1
                .is_none_or(|other| cast.members[other].engine.is_some());
            if let Some(engine) = cast.members[touch.members.0].engine.filter(|_| is_engines) {
                self.see_as_engine(cast, index, engine)?;
            } else if touch.onset == Onset::Bend {
                kept_speed = Some((index, core::mem::take(&mut touch.restitution) * touch.speed));
            }
        }
        self.bounce(cast);
        self.constraints.clear();
        self.constraints
            .extend(self.touches.iter().map(|touch| touch.constraint));
        let is_free = self.solve_with_tethers(cast, |_| true);
        if let Some((index, rebound)) = kept_speed {
            self.turn_into_slide(index, rebound);
        }
        self.end_strides(cast, &walkers);
        self.record_touches(cast);
        // An engine keeps its levers and its normal until the rebound.
        for touch in self.touches.iter_mut().filter(|touch| !touch.is_rebounding) {
            let (constraint, normal) =
                (&mut touch.constraint, self.facets[touch.facet].near.normal);
            (constraint.normal, constraint.push) = (normal, normal);
            for side in [&mut constraint.first, &mut constraint.second]
                .into_iter()
                .flatten()
            {
                side.lever = cast.members[self.members[side.index]].lever;
            }
        }
        self.leave_plans(cast, &planned);
        self.remove_overlaps(cast);
        Ok(is_free)
    }

    /// Works out how fast each touch closes, and how it came about.
    fn find_onsets(&mut self, cast: &Cast<'a, V>) -> Result<(), CutShort> {
        self.keep_to_supports(cast);
        for index in 0..self.touches.len() {
            let speed = self.closing_speed(cast, &self.touches[index]);
            let onset = self.onset(cast, &self.touches[index], speed)?;
            (self.touches[index].speed, self.touches[index].onset) = (speed, onset);
        }
        Ok(())
    }

    /// The speed at which a `touch` closes. A corner that swings into a surface strikes it even if its craft is not closing.
    fn closing_speed(&self, cast: &Cast<'a, V>, touch: &Touch) -> f64 {
        let (near, speed) = (
            &self.facets[touch.facet].near,
            touch.constraint.closing(&self.masses),
        );
        let has_stopped =
            |member: usize| cast.members[member].journey.arrival.stopped_turning == Some(self.time);
        if has_stopped(touch.members.0) || touch.members.1.is_some_and(has_stopped) {
            speed.max(-near.velocity.dot(near.normal))
        } else {
            speed
        }
    }

    /// Solves the island's `constraints` together with the tethers of the members that are `wanted`. Returns `false` if a member is
    /// being crushed.
    fn solve_with_tethers(&mut self, cast: &Cast<'a, V>, wanted: fn(&Member<V>) -> bool) -> bool {
        for (place, &index) in self.members.iter().enumerate() {
            let member = &cast.members[index];
            if let Some(arm) = member.arm(place, &cast.field).filter(|_| wanted(member)) {
                self.constraints.extend(arm.constraints());
            }
        }
        self.constraints.is_empty() || solve(&mut self.masses, &mut self.constraints)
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
        /// The cosine of a hundredth of a radian.
        const PARALLEL: f64 = 0.999_95;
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
        let (before, mut last) = (self.masses[0].velocity, None);
        self.constraints.clear();
        for touch in self.touches.iter().filter(is_kept) {
            // The solver would take thousands of rounds to find the crease between two surfaces that are all but parallel.
            if last.is_some_and(|last: &Touch| {
                last.ids == touch.ids
                    && last.constraint.normal.dot(touch.constraint.normal) > PARALLEL
            }) {
                continue;
            }
            self.constraints.push(Constraint {
                holds: true,
                friction: 0.0,
                ..touch.constraint
            });
            last = Some(touch);
        }
        let Some(touch) = last else { return };
        solve(&mut self.masses, &mut self.constraints);
        if let ([_], [Mass { velocity, .. }]) = (&self.constraints[..], &mut self.masses[..])
            && touch.is_continued
            && touch.is_steady
        {
            let [old, new] =
                [before, *velocity].map(|velocity| velocity - touch.constraint.surface);
            *velocity = touch.constraint.surface
                + new * (old.length() / new.length()).min(1.0 + MOST_ERROR * MOST_ERROR);
        }
    }

    /// Applies the bounces one at a time, hardest first, so that an impact is passed along a row of balls.
    fn bounce(&mut self, cast: &Cast<'a, V>) {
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
            let touch = &mut self.touches[index];
            Constraint {
                parting: touch.restitution * speed,
                ..touch.constraint
            }
            .relax(&mut self.masses);
            touch.speed = touch.speed.max(speed);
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

    /// Takes a member off its planned path if a contact has changed its velocity, or if the plan leads into a surface. `planned` holds the
    /// place of each member that has a plan, and the velocity with which it arrived.
    fn leave_plans(&mut self, cast: &mut Cast<'a, V>, planned: &[(usize, DVec3)]) {
        /// A plan that is laid along a slope in `f32` runs into it by less than this share of its speed.
        const ALONG: f64 = 1e-4;
        for &(place, arriving) in planned {
            let index = self.members[place];
            let member = &mut cast.members[index];
            let is_turned =
                self.masses[place].velocity.distance(arriving) > ALONG * arriving.length();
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
        let constraints = &mut self.constraints;
        constraints.clear();
        constraints.extend(self.touches.iter().map(constraint));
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
        solve(&mut shifts, constraints);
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
        for (touch, constraint) in self.touches.iter_mut().zip(&*constraints) {
            touch.excess += constraint.velocity(&shifts).dot(constraint.normal);
        }
    }
}
