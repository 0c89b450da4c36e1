//! Chooses the length of an island's next legs, and hands the legs to its members.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::forces::{Slide, SlideBuffers};
use super::limits::SHORTEST_VEER;
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{Course, Field, State};
use crate::solve::impulses::Constraint;
use crate::solve::{CutShort, Shelter};
use crate::world::contacts::island::{Cast, Island};
use crate::world::contacts::member::{Cover, INSTANT, Member, Phase, Support};
use crate::world::store::Footing;

/// A leg is worked out for at least this many seconds. The clock could not tell a much shorter one from none, and would stretch it.
const SHORTEST_LEG: f64 = 1e-9;
/// A slip is brief if its speed times its length in seconds is below this share of the ball's radius. Leaving it out moves the ball by a
/// sixth of that or less, which is within the documented accuracy of 1e-5.
const BRIEF_SLIP: f64 = 6e-5;

impl<'a, V: PredictionVector> Island<'a, V> {
    /// Gives each active member its next leg, with the time at which that leg ends unless something is hit first.
    pub fn choose_legs(
        &mut self,
        cast: &mut Cast<'a, V>,
        buffers: &mut SlideBuffers,
    ) -> Result<(), CutShort> {
        let SlideBuffers {
            rows,
            masses,
            constraints,
        } = buffers;
        rows.clear();
        self.list_rows(cast, rows);
        let mut slide = Slide {
            island: self,
            cast,
            rows,
            masses,
            constraints,
        };
        let seconds = if slide.rows.is_empty() {
            f64::INFINITY
        } else {
            slide.solve()?
        };
        slide.finish(seconds)
    }
}

impl<V: PredictionVector> Slide<'_, '_, V> {
    /// Works out the legs, and returns for how many seconds they hold.
    fn solve(&mut self) -> Result<f64, CutShort> {
        let mut limits = self.limits();
        if self.end_brief_slip() {
            limits = self.limits();
        }
        let [moving, slipping] = limits;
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

    /// Finds the forces of the present instant. Returns for how many seconds the motion stays much the same, and the same for the friction.
    fn limits(&mut self) -> [f64; 2] {
        self.try_for(INSTANT);
        let (mut moving, mut slipping) = (self.cast.until() - self.island.time, f64::INFINITY);
        for index in 0..self.rows.len() {
            self.rows[index].is_loaded =
                self.constraints[index].impulse != 0.0 || self.constraints[index].grip > 0.0;
            moving = moving.min(self.limit_by_motion(index));
            slipping = slipping.min(self.limit_by_slip(index));
        }
        [moving, slipping].map(|seconds| seconds.max(SHORTEST_LEG))
    }

    /// Makes an engine's lone ball roll at once, if it would slip only briefly before it rolled. Returns whether it did. An engine leaves
    /// such a slip at each bend of a floor, and this saves a leg for it. The ball rolls at the same speed either way.
    fn end_brief_slip(&mut self) -> bool {
        let ([row], &[member]) = (&self.rows[..], &self.island.members[..]) else {
            return false;
        };
        let (slip, own) = (
            row.start.slipping(&self.island.masses).length(),
            self.member(row),
        );
        let is_brief = own.engine.is_some()
            && own.lever > 0.0
            && self.touch(row).is_some_and(|touch| touch.is_steady)
            && row
                .sticks_in
                .is_some_and(|seconds| slip * seconds <= BRIEF_SLIP * own.lever);
        if is_brief {
            Constraint {
                grip: f64::INFINITY,
                ..row.start
            }
            .resist_slip(&mut self.island.masses);
            (self.cast.members[member].mass, self.rows[0].sticks_in) =
                (self.island.masses[0], None);
        }
        is_brief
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
            let (mut contacts, may_be_kept) = (SmallVec::new(), cast.members[index].may_be_kept());
            for (row, constraint) in rows.iter().zip(constraints.iter()) {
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
                if may_be_kept && !touch.is_rebounding {
                    contacts.push(island.lasting_contact(cast, touch, index));
                }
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
            }
            .min(member.end_by_drive(!supports.is_empty()))
            .min(member.thrust().1);
            if supports.is_empty() {
                member.stride = None;
            }
            if may_be_kept {
                let twirl = (member.lever > 0.0).then_some(member.twirl);
                member.journey.footings.push(Footing {
                    time,
                    twirl,
                    contacts,
                });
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
            // A game that holds its character's speed makes up for the drag.
            let upkeep = self
                .driving
                .map_or(DVec3::ZERO, |it| it.velocity * self.forces.drag);
            self.set_out(self.forces.acceleration + upkeep);
            return Ok(until);
        }
        let state = State::new(
            V::Wide::from_3d(self.position),
            V::Wide::from_3d(self.mass.velocity),
        );
        let course = Course {
            acceleration: self.course.acceleration + self.thrust().0,
            ..self.course.clone()
        };
        let (leg, end) = field
            .next_leg(&course, (self.time, state), until)
            .ok_or(CutShort)?;
        self.set_leg(leg.delayed(self.time - self.start));
        Ok(end)
    }
}
