//! Chooses the length of an island's next legs, and hands the legs to its members.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::forces::{Slide, SlideBuffers};
use super::limits::SHORTEST_VEER;
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{Course, Field, State};
use crate::solve::{CutShort, Shelter};
use crate::world::contacts::island::{Cast, Island};
use crate::world::contacts::member::{Cover, INSTANT, Member, Phase, Support};
use crate::world::store::Footing;

/// A leg is worked out for at least this many seconds. The clock could not tell a much shorter one from none, and would stretch it.
const SHORTEST_LEG: f64 = 1e-9;

impl<'a, V: PredictionVector> Island<'a, V> {
    /// Gives each active member its next leg, with the time at which that leg ends unless something is hit first.
    pub fn choose_legs(
        &self,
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
        (moving, slipping) = (moving.max(SHORTEST_LEG), slipping.max(SHORTEST_LEG));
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
            let (mut contacts, may_be_kept) = (
                SmallVec::new(),
                cast.members[index].response.rigid_body.is_some(),
            );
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
