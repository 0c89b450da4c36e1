//! The third stage of an event: gives each member its next leg.
//!
//! During a leg every contact force is constant. On a flat surface that is exact, and the leg lasts until the surface ends or until
//! slipping turns into rolling. Where a surface curves or accelerates, the leg is a short step of the implicit midpoint rule, which
//! keeps a craft's energy.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::island::{Cast, Island, Target, Touch};
use super::member::{Cover, Member, Phase, Support};
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{Ballistic, Field, State};
use crate::solve::impulses::{Constraint, Mass, Side, Yields, solve};
use crate::solve::{CutShort, Proximity, Shelter};

/// The forces of this many seconds count as those of the present instant.
const INSTANT: f64 = 1e-4;
/// In one leg, a surface or a pull turns by at most this many radians. The error of the leg is about a twelfth of its square.
const TURN: f64 = 0.1;
/// Over that angle a round surface falls away from its tangent by this share of its radius.
const DIP: f64 = TURN * TURN / 2.0;
/// In one leg, the direction of a slip turns by at most this many radians...
const VEER: f64 = 0.1;
/// ...unless the leg would then be shorter than this many seconds.
const SHORTEST_VEER: f64 = 1.0 / 32.0;
/// The direction of a slide turns by at most this many radians. Its leg is exact all the same.
const SWERVE: f64 = 0.3;
/// While friction and drag act together, a leg lasts at most this many time constants of the drag.
const DECAY: f64 = 0.3;
/// On a surface that accelerates, a leg lasts at most this many seconds.
const LONGEST_RIDE: f64 = 1.0 / 8.0;
/// The cosine of the sharpest edge that a slide follows round. It flies off a sharper one.
const SHARPEST: f64 = 0.87;
/// The friction of a craft that walks. It is enough to hold that craft on any ground.
const GRIP: f64 = 1e6;
/// An acceleration that is below this share of the pull on a member is the solver's error.
const AT_REST: f64 = 1e-6;

/// A touch whose sides rest on each other, or the brake of a member.
#[derive(Clone, Copy)]
struct Row {
    touch: Option<usize>,
    /// The constraint as it is at the start of the leg.
    start: Constraint,
    /// The seconds after which it stops slipping, if it slips.
    sticks_in: Option<f64>,
    /// For a surface that curves or accelerates, how it lies at the end of the leg.
    end: Option<End>,
    is_loaded: bool,
}

#[derive(Clone, Copy)]
struct End {
    normal: DVec3,
    surface: DVec3,
    /// The extra speed of parting that makes the leg end on the surface.
    correction: f64,
    /// The slip in the middle of the leg that leaves none at its end.
    slip: DVec3,
}

/// The legs of an island while they are being worked out.
struct Slide<'i, 'a, V: PredictionVector> {
    island: &'i Island<'a, V>,
    cast: &'i mut Cast<'a, V>,
    rows: SmallVec<[Row; 2]>,
    /// The masses and the constraints at the end of the latest trial.
    masses: SmallVec<[Mass; 2]>,
    constraints: SmallVec<[Constraint; 2]>,
}

impl<'a, V: PredictionVector> Island<'a, V> {
    /// Gives each active member its next leg, with the time at which that leg ends unless something is hit first.
    pub fn choose_legs(&self, cast: &mut Cast<'a, V>) -> Result<(), CutShort> {
        let mut slide = Slide {
            island: self,
            rows: self.rows(cast),
            cast,
            masses: SmallVec::new(),
            constraints: SmallVec::new(),
        };
        let seconds = if slide.rows.is_empty() {
            f64::INFINITY
        } else {
            slide.solve()?
        };
        slide.finish(seconds)
    }

    fn rows(&self, cast: &Cast<'a, V>) -> SmallVec<[Row; 2]> {
        let row = |touch, start| Row {
            touch,
            start,
            sticks_in: None,
            end: None,
            is_loaded: true,
        };
        let is_planned = |member: usize| cast.members[member].plan.is_some();
        let rests = |touch: &Touch| {
            touch.constraint.closing(&self.masses) >= -touch.rest_speed
                && !is_planned(touch.members.0)
                && !touch.members.1.is_some_and(is_planned)
        };
        let touches = self
            .touches
            .iter()
            .enumerate()
            .filter(|(_, touch)| rests(touch))
            .map(|(index, touch)| {
                let friction = if touch.walker.is_some() {
                    GRIP
                } else {
                    touch.constraint.friction
                };
                row(
                    Some(index),
                    Constraint {
                        friction,
                        ..touch.constraint
                    },
                )
            });
        let brakes = self
            .members
            .iter()
            .enumerate()
            .filter_map(|(index, &member)| {
                let member = &cast.members[member];
                let grip = f64::from(member.response.deceleration)
                    / member.mass.inverse_mass.max_element();
                let first = Some(Side {
                    index,
                    lever: 0.0,
                    yields: Yields::Always,
                });
                (grip > 0.0 && grip.is_finite() && member.plan.is_none() && member.stride.is_none())
                    .then(|| {
                        row(
                            None,
                            Constraint {
                                first,
                                grip,
                                ..Constraint::default()
                            },
                        )
                    })
            });
        touches.chain(brakes).collect()
    }
}

/// The share of a constant acceleration's effect that a `drag` leaves after some `seconds`, and the share of a velocity.
fn decay(drag: f64, seconds: f64) -> [f64; 2] {
    let State { position, velocity } = Ballistic {
        velocity: DVec3::X,
        acceleration: DVec3::ZERO,
        drag,
    }
    .state(seconds);
    [position.x / seconds, velocity.x]
}

impl<'a, V: PredictionVector> Slide<'_, 'a, V> {
    fn touch(&self, row: &Row) -> Option<&Touch> {
        Some(&self.island.touches[row.touch?])
    }

    /// The member on the first side of a row, or the one that walks on it.
    fn member(&self, row: &Row) -> &Member<'a, V> {
        let side = if self.touch(row).is_some_and(|touch| touch.walker == Some(1)) {
            row.start.second
        } else {
            row.start.first
        };
        &self.cast.members[self.island.members[side.map_or(0, |side| side.index)]]
    }

    /// Works out the legs, and returns for how many seconds they hold.
    fn solve(&mut self) -> Result<f64, CutShort> {
        self.try_for(INSTANT);
        let (mut moving, mut slipping) = (self.cast.until() - self.island.time, f64::INFINITY);
        for index in 0..self.rows.len() {
            self.rows[index].is_loaded =
                self.constraints[index].impulse != 0.0 || self.constraints[index].grip > 0.0;
            (moving, slipping) = (
                moving.min(self.limit_by_motion(index)),
                slipping.min(self.limit_by_slip(index)),
            );
        }
        let seconds = moving.min(slipping);
        self.try_for(seconds);
        let flat = self.limit_by_faces(seconds)?;
        if self.rows.iter().any(|row| row.end.is_some()) {
            // A curve changes the load, and so the time at which slipping ends is only a guess. The step itself allows for that end.
            let is_all_curved = self
                .rows
                .iter()
                .all(|row| row.end.is_some() || row.touch.is_none() || !row.is_loaded);
            return self.follow_curves(if is_all_curved {
                moving.min(slipping.max(SHORTEST_VEER))
            } else {
                flat
            });
        } else if flat < seconds {
            self.try_for(flat);
        }
        Ok(flat)
    }

    /// Solves for the constant forces that meet the rows after some `seconds`, and sets the members out under those forces.
    fn try_for(&mut self, seconds: f64) {
        let (island, field) = (self.island, &self.cast.field);
        let free = |&index: &usize| {
            let member = &self.cast.members[index];
            let ([pushed, kept], [twisted, spin_kept]) = (
                decay(member.forces.drag, seconds),
                decay(member.twirl.drag, seconds),
            );
            let pull = if member.is_active() {
                member.pull(field, seconds / 2.0).0
            } else {
                DVec3::ZERO
            };
            let mass = member.mass;
            Mass {
                velocity: mass.velocity * kept + pull * (pushed * seconds),
                spin: mass.spin * spin_kept,
                inverse_mass: mass.inverse_mass * pushed,
                inverse_inertia: mass.inverse_inertia * twisted,
            }
        };
        self.masses = island.members.iter().map(free).collect();
        self.constraints = self
            .rows
            .iter()
            .map(|row| self.constraint(row, seconds))
            .collect();
        let unchecked = self.masses.clone();
        solve(&mut self.masses, &mut self.constraints);

        for ((&index, end), free) in island.members.iter().zip(&self.masses).zip(unchecked) {
            let member = &mut self.cast.members[index];
            if member.is_active() && member.plan.is_none() {
                let ([pushed, kept], [twisted, spin_kept]) = (
                    decay(member.forces.drag, seconds),
                    decay(member.twirl.drag, seconds),
                );
                let (velocity, least) = (
                    member.mass.velocity,
                    AT_REST * free.velocity.distance(end.velocity),
                );
                let is_still = velocity.length().max(end.velocity.length())
                    <= least
                        .min(member.tolerance.touch / seconds)
                        .max(AT_REST * AT_REST * least);
                if is_still && seconds > INSTANT {
                    member.mass.velocity = DVec3::ZERO;
                }
                member.set_out(if is_still {
                    DVec3::ZERO
                } else {
                    (end.velocity - velocity * kept) / (pushed * seconds)
                });
                member.twirl.acceleration =
                    (end.spin - member.mass.spin * spin_kept) / (twisted * seconds);
            }
        }
    }

    /// What a `row` asks of the velocities after some `seconds`.
    fn constraint(&self, row: &Row, seconds: f64) -> Constraint {
        let (masses, mut middle) = (&self.island.masses, row.start);
        if let Some(end) = row.end {
            middle.normal = (row.start.normal + end.normal).normalize_or(row.start.normal);
            middle.push = middle.normal;
            // The mean velocity has no part along the normal of the middle of the leg.
            middle.parting = middle.closing(masses) + end.correction;
        }
        let slip = middle.slipping(masses);
        middle.slip = match row.sticks_in {
            _ if self.touch(row).is_some_and(|touch| touch.walker.is_some()) => {
                slip * self.member(row).share_left(slip.length(), seconds)
            }
            // Friction opposes the slip in the middle of the leg.
            Some(sticks_in) if sticks_in > seconds * (1.0 + AT_REST) => -slip,
            _ => row.end.map_or(DVec3::ZERO, |end| end.slip),
        };
        Constraint {
            surface: row.end.map_or(middle.surface, |end| end.surface),
            grip: middle.grip * seconds,
            ..middle
        }
    }

    /// For how many seconds the friction of a row stays much as it is in the present instant.
    fn limit_by_slip(&mut self, index: usize) -> f64 {
        let (row, now) = (self.rows[index], &self.constraints[index]);
        let (member, slip) = (self.member(&row), row.start.slipping(&self.island.masses));
        if !row.is_loaded || now.friction + now.grip == 0.0 {
            return f64::INFINITY;
        } else if self.touch(&row).is_some_and(|touch| touch.walker.is_some()) {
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
            || slip.length().max(now.slipping(&self.masses).length()) <= error * AT_REST.sqrt()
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
        let rate = (now.slipping(&self.masses) - slip) / INSTANT;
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
    fn limit_by_motion(&mut self, index: usize) -> f64 {
        let (row, island, time) = (self.rows[index], self.island, self.island.time);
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
            ((centres(&self.masses) - velocity) / INSTANT, f64::INFINITY);
        for member in sides()
            .map(|side| &self.cast.members[island.members[side.index]])
            .filter(|member| member.is_active())
        {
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
            return limit;
        };
        for facet in island
            .facets
            .iter()
            .filter(|facet| Some(facet.touch) == row.touch)
        {
            if let Target::Immovable(body) = facet.other {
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
            velocity.length_squared() > acceleration.length() * self.member(&row).tolerance.touch;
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
    fn limit_by_faces(&mut self, mut seconds: f64) -> Result<f64, CutShort> {
        let (island, time) = (self.island, self.island.time);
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
                            let end = meeting.end_of_face(
                                &facet.pieces,
                                &start,
                                time + seconds,
                                tolerance,
                            )?;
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

    /// How a curved row lies after some `seconds`, and by how much its gap has grown.
    fn measure(&self, index: usize, seconds: f64) -> Result<Option<(End, f64)>, CutShort> {
        let (row, time) = (&self.rows[index], self.island.time + seconds);
        let (Some(touch), Some(end)) = (self.touch(row), row.end) else {
            return Ok(None);
        };
        let (start, mut nearest) = (self.island.facets[touch.facet].near.gap, None::<(End, f64)>);
        for facet in self
            .island
            .facets
            .iter()
            .filter(|facet| Some(facet.touch) == row.touch)
        {
            let near = self
                .cast
                .meet(facet.own, facet.other, [time; 2], |meeting| {
                    meeting.measure(&facet.pieces, time)
                })?;
            if nearest.is_none_or(|(_, grown)| near.gap - start < grown) {
                let surface = match facet.other {
                    Target::Immovable(body) if !touch.is_steady => self.cast.velocity_of(
                        body,
                        self.cast.point_of(facet.own, &near, time),
                        time.next_down(),
                    ),
                    _ => end.surface,
                };
                nearest = Some((
                    End {
                        normal: near.normal,
                        surface,
                        ..end
                    },
                    near.gap - start,
                ));
            }
        }
        Ok(nearest)
    }

    /// Finds a step that is short enough for the rows that curve, and bends the legs to end on their surfaces. Returns its seconds.
    fn follow_curves(&mut self, mut seconds: f64) -> Result<f64, CutShort> {
        /// The step is found in two or three tries.
        const MOST_TRIES: usize = 12;
        let curved: SmallVec<[(usize, f64); 2]> = (self.rows.iter().enumerate())
            .filter_map(|(index, row)| {
                let (touch, member) = (
                    self.touch(row).filter(|_| row.end.is_some())?,
                    self.member(row),
                );
                let near = self.island.facets[touch.facet].near;
                let radius = near
                    .radii
                    .max(member.thickness)
                    .max(member.tolerance.touch / DIP);
                if touch.is_steady {
                    seconds = seconds
                        .min(
                            radius
                                / touch
                                    .constraint
                                    .slipping(&self.island.masses)
                                    .length()
                                    .max(near.velocity.length()),
                        )
                        .min(3.0 * TURN * (radius / touch.pressing).sqrt());
                }
                Some((index, DIP * radius))
            })
            .collect();
        let mut ends = SmallVec::<[(End, f64); 2]>::new();
        for tries in 0..MOST_TRIES {
            for &(index, _) in &curved {
                let (row, time) = (self.rows[index], self.island.time + seconds);
                if let (Some(touch), Some(end)) =
                    (self.touch(&row).filter(|touch| !touch.is_steady), row.end)
                    && let Target::Immovable(body) = self.island.facets[touch.facet].other
                {
                    let surface = self.cast.velocity_of(
                        body,
                        touch.point + self.member(&row).mass.velocity * seconds,
                        time.next_down(),
                    );
                    self.rows[index].end = Some(End { surface, ..end });
                }
            }
            self.try_for(seconds);
            ends.clear();
            let mut excess = 0.0_f64;
            for &(index, dip) in &curved {
                ends.extend(
                    self.measure(index, seconds)?
                        .inspect(|(_, grown)| excess = excess.max(grown.abs() / dip)),
                );
            }
            if excess <= 1.0 || tries + 1 == MOST_TRIES {
                break;
            }
            // A round surface falls away with the square of the step, and one beyond a sharp edge in proportion to it.
            seconds *= 0.9 / if tries == 0 { excess.sqrt() } else { excess };
        }

        for (&(index, _), &(end, _)) in curved.iter().zip(&ends) {
            let row = self.rows[index];
            let is_walking = self.touch(&row).is_some_and(|touch| touch.walker.is_some())
                && self.member(&row).hugs_ground();
            let holds = is_walking
                && row.touch.map_or(Ok(false), |touch| {
                    self.island.ground_goes_on(self.cast, touch, end.normal)
                })?;
            (self.rows[index].start.holds, self.rows[index].end) = (holds, Some(end));
            if !holds && end.normal.dot(row.start.normal) < SHARPEST {
                // A constraint with no normal does nothing.
                (self.rows[index].start.normal, self.rows[index].end) = (
                    DVec3::ZERO,
                    Some(End {
                        normal: DVec3::ZERO,
                        ..end
                    }),
                );
            }
        }
        self.try_for(seconds);
        let mut is_corrected = false;
        for &(index, _) in &curved {
            if self.constraints[index].impulse != 0.0
                && let Some((end, grown)) = self.measure(index, seconds)?
            {
                let middle = &self.constraints[index];
                let slip = middle.slipping(&self.masses)
                    - Constraint {
                        normal: end.normal,
                        ..*middle
                    }
                    .slipping(&self.masses);
                let (normal, slip) = (
                    self.rows[index].end.map_or(end.normal, |old| old.normal),
                    slip.reject_from_normalized(middle.normal),
                );
                self.rows[index].end = Some(End {
                    correction: -2.0 * grown / seconds,
                    normal,
                    slip,
                    ..end
                });
                is_corrected = true;
            }
        }
        if is_corrected {
            self.try_for(seconds);
        }
        Ok(seconds)
    }

    /// Notes what each member rests on for the next `seconds`, and lets those that rest on nothing fly freely.
    fn finish(self, seconds: f64) -> Result<(), CutShort> {
        let Self {
            island,
            cast,
            rows,
            constraints,
            ..
        } = self;
        let (time, until) = (island.time, cast.until());
        let end = if seconds >= until - time {
            until
        } else {
            (time + seconds).max(time.next_up())
        };
        for (place, &index) in island.members.iter().enumerate() {
            if !cast.members[index].is_active() {
                continue;
            }
            let (mut supports, mut covers, mut is_held) = (SmallVec::new(), SmallVec::new(), false);
            for (row, constraint) in rows.iter().zip(&constraints) {
                let Some(touch) = row.touch.map(|touch| &island.touches[touch]) else {
                    is_held |= row.start.first.is_some_and(|side| side.index == place);
                    continue;
                };
                let Some(normal) = touch.normal_from(index) else {
                    continue;
                };
                let (facet, other) = (
                    &island.facets[touch.facet],
                    touch.ids[usize::from(touch.members.0 == index)],
                );
                let sign = normal.dot(touch.constraint.normal).signum();
                let velocity = (touch.members.1.is_none() && touch.is_steady)
                    .then_some(touch.constraint.surface);
                covers.push(Cover {
                    shelter: Shelter {
                        normal: facet.near.normal * sign,
                        gap: facet.near.gap,
                        until: end,
                    },
                    other,
                    velocity,
                });
                if constraint.impulse != 0.0 || constraint.holds {
                    supports.push(Support {
                        other,
                        normal: row.end.map_or(normal, |end| end.normal * sign),
                        is_curved: row.end.is_some(),
                    });
                }
            }
            let member = &mut cast.members[index];
            member.leg_end = if is_held || !supports.is_empty() {
                end
            } else {
                member.fly(&cast.field, until)?
            };
            if supports.is_empty() {
                member.stride = None;
            }
            (member.supports, member.covers, member.phase) = (supports, covers, Phase::Moving);
        }
        Ok(())
    }
}

impl<V: PredictionVector> Member<'_, V> {
    /// Sets out with nothing to bear on, and returns when that leg ends.
    fn fly(&mut self, field: &Field, until: f64) -> Result<f64, CutShort> {
        if let Some((leg, end)) = self.plan.as_ref().map(|plan| plan.leg_at(self.time)) {
            self.set_leg(leg);
            return Ok(end.min(until));
        } else if !(self.course.is_attracted && field.has_attractors()) {
            self.set_out(self.forces.acceleration);
            return Ok(until);
        }
        let state = State::new(
            V::Wide::from_3d(self.position),
            V::Wide::from_3d(self.mass.velocity),
        );
        let (leg, end) = field
            .next_leg(self.course, (self.time, state), until)
            .ok_or(CutShort)?;
        self.set_leg(leg.delayed(self.time - self.start));
        Ok(end)
    }
}
