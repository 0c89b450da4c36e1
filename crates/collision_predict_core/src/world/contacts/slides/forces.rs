//! Solves for the constant forces that keep an island's members on their surfaces for some seconds.

use bevy_math::DVec3;
use smallvec::SmallVec;

use crate::geometry::PredictionVector;
use crate::motion::{Ballistic, State};
use crate::solve::impulses::{Constraint, Mass, Side, Yields, solve};
use crate::world::contacts::island::{Cast, Island, Touch};
use crate::world::contacts::member::{INSTANT, Member};
use crate::world::contacts::tethers::Arm;

/// The friction of a craft that walks. It is enough to hold that craft on any ground.
const GRIP: f64 = 1e6;
/// An acceleration that is below this share of the pull on a member is the solver's error.
pub(super) const AT_REST: f64 = 1e-6;

/// A touch whose sides rest on each other, or the brake or the tether of a member.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub touch: Option<usize>,
    /// The tether, if the row limits the length of one.
    pub arm: Option<Arm>,
    /// The constraint as it is at the start of the leg.
    pub start: Constraint,
    /// The seconds after which it stops slipping, if it slips.
    pub sticks_in: Option<f64>,
    /// For a surface that curves or accelerates, how it lies at the end of the leg.
    pub end: Option<End>,
    pub is_loaded: bool,
}

#[derive(Clone, Copy)]
pub(super) struct End {
    pub normal: DVec3,
    pub surface: DVec3,
    /// The extra speed of parting that makes the leg end on the surface.
    pub correction: f64,
    /// The slip in the middle of the leg that leaves none at its end.
    pub slip: DVec3,
}

/// The legs of an island while they are being worked out.
pub(super) struct Slide<'i, 'a, V: PredictionVector> {
    pub island: &'i mut Island<'a, V>,
    pub cast: &'i mut Cast<'a, V>,
    pub rows: &'i mut Vec<Row>,
    /// The masses and the constraints at the end of the latest trial.
    pub masses: &'i mut Vec<Mass>,
    pub constraints: &'i mut Vec<Constraint>,
}

/// The lists of a [`Slide`], which each event reuses.
#[derive(Default)]
pub(crate) struct SlideBuffers {
    pub(super) rows: Vec<Row>,
    pub(super) masses: Vec<Mass>,
    pub(super) constraints: Vec<Constraint>,
}

impl<'a, V: PredictionVector> Island<'a, V> {
    /// Lists the `rows` that bear on the island's next legs.
    pub(super) fn list_rows(&self, cast: &Cast<'a, V>, rows: &mut Vec<Row>) {
        let mut add = |touch, arm, start| {
            rows.push(Row {
                touch,
                arm,
                start,
                sticks_in: None,
                end: None,
                is_loaded: true,
            })
        };
        let is_planned = |member: usize| cast.members[member].plan.is_some();
        for (index, touch) in self.touches.iter().enumerate() {
            if touch.constraint.closing(&self.masses) >= -touch.rest_speed
                && !is_planned(touch.members.0)
                && !touch.members.1.is_some_and(is_planned)
            {
                let friction = if touch.walker.is_some() {
                    GRIP
                } else {
                    touch.constraint.friction
                };

                add(
                    Some(index),
                    None,
                    Constraint {
                        friction,
                        ..touch.constraint
                    },
                );
            }
        }
        let members = || {
            self.members
                .iter()
                .map(|&index| &cast.members[index])
                .enumerate()
                .filter(|(_, member)| member.plan.is_none())
        };
        for (index, member) in members() {
            let grip =
                f64::from(member.response.deceleration) / member.mass.inverse_mass.max_element();
            if grip > 0.0 && grip.is_finite() && member.stride.is_none() {
                let first = Some(Side {
                    index,
                    lever: 0.0,
                    yields: Yields::Always,
                });
                add(
                    None,
                    None,
                    Constraint {
                        first,
                        grip,
                        ..Constraint::default()
                    },
                );
            }
        }
        for (place, member) in members() {
            if let Some(arm) = member.arm(place, &cast.field) {
                add(None, Some(arm), arm.after(INSTANT));
                arm.in_plane()
                    .into_iter()
                    .for_each(|constraint| add(None, None, constraint));
            }
        }
    }
}

/// The share of a constant acceleration's effect that a `drag` leaves after some `seconds`, and the share of a velocity.
fn decay(drag: f64, seconds: f64) -> [f64; 2] {
    if drag == 0.0 {
        return [1.0; 2];
    }
    let State { position, velocity } = Ballistic {
        velocity: DVec3::X,
        acceleration: DVec3::ZERO,
        drag,
    }
    .state(seconds);
    [position.x / seconds, velocity.x]
}

impl<'a, V: PredictionVector> Slide<'_, 'a, V> {
    pub(super) fn touch(&self, row: &Row) -> Option<&Touch> {
        Some(&self.island.touches[row.touch?])
    }

    /// The member on the first side of a row, or the one that walks on it.
    pub(super) fn member(&self, row: &Row) -> &Member<'a, V> {
        let side = if self.touch(row).is_some_and(|touch| touch.walker == Some(1)) {
            row.start.second
        } else {
            row.start.first
        };
        &self.cast.members[self.island.members[side.map_or(0, |side| side.index)]]
    }

    /// Solves for the constant forces that meet the rows after some `seconds`, and sets the members out under those forces.
    pub(super) fn try_for(&mut self, seconds: f64) {
        let (island, field) = (&*self.island, &self.cast.field);
        let free = |&index: &usize| {
            let member = &self.cast.members[index];
            let ([pushed, kept], [twisted, spin_kept]) = (
                decay(member.forces.drag, seconds),
                decay(member.twirl.drag, seconds),
            );
            let pull = if member.is_active() {
                member.pull(field, seconds / 2.0).0 + member.strain()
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

        self.masses.clear();
        self.constraints.clear();
        for index in &island.members {
            self.masses.push(free(index));
        }
        for row in self.rows.iter() {
            self.constraints.push(self.constraint(row, seconds));
        }
        let unchecked: SmallVec<[DVec3; 2]> =
            self.masses.iter().map(|mass| mass.velocity).collect();
        solve(self.masses, self.constraints);

        for ((&index, end), free) in island
            .members
            .iter()
            .zip(self.masses.iter())
            .zip(&unchecked)
        {
            let member = &mut self.cast.members[index];
            if member.is_active() && member.plan.is_none() {
                let ([pushed, kept], [twisted, spin_kept]) = (
                    decay(member.forces.drag, seconds),
                    decay(member.twirl.drag, seconds),
                );
                let (velocity, least) =
                    (member.mass.velocity, AT_REST * free.distance(end.velocity));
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
        if let Some(arm) = &row.arm {
            return arm.after(seconds);
        }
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
}
