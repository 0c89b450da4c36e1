//! Steps a few touching bodies as a physics engine does. Both avian and rapier use the method that Box2D calls the *soft step*.
//!
//! An engine measures its contacts once, at the start of a step. In each substep it solves them as stiff springs, moves the bodies,
//! and solves them again with no springs. At the end of the step it makes the contacts that were closing rebound.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::budget::CutShort;
use super::impulses::{Constraint, Mass, Side};
use crate::motion::{EngineSolver, Spring};

/// The deepest overlaps take four or five steps to open. Bounces that take this many more from the present are a jam.
const MOST_STEPS: f64 = 10.0;
/// Rapier keeps a body out of a fixed surface if any point of the body moves by more than this share of its thickness in a step.
pub(crate) const FAST: f64 = 0.5;

/// What a step needs to know of a body, apart from its [`Mass`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Mover {
    pub pull: DVec3,
    /// Its linear drag and its angular drag.
    pub drags: [f64; 2],
    pub thickness: f64,
    /// How far it is from where it was when its contacts were found.
    pub shift: DVec3,
    /// That shift at the start of the present step, and the angle by which it has turned since.
    pub start: DVec3,
    pub turn: DVec3,
}

/// A contact, as an engine keeps it from step to step.
#[derive(Clone, Copy, Default)]
pub(crate) struct SoftContact {
    constraint: Constraint,
    /// The radii of the balls on its two sides, or zero for a side that does not roll.
    levers: [f64; 2],
    restitution: f64,
    /// Its gap and its closing speed at the start of the present step.
    gap: f64,
    arriving: f64,
    /// Whether the engine has found it in this step, whether it has pushed in this step, and whether it pushed in the step before.
    is_seen: bool,
    has_pushed: bool,
    is_old: bool,
    has_rebounded: bool,
    /// Whether the engine has found it in any step.
    was_seen: bool,
}

impl SoftContact {
    /// A contact that has borne this much `load` in each substep so far. That is zero if it is new.
    pub fn new(constraint: Constraint, restitution: f64, load: f64) -> Self {
        Self {
            constraint: Constraint {
                impulse: load,
                ..constraint
            },
            levers: [constraint.first, constraint.second].map(|it| it.map_or(0.0, |it| it.lever)),
            restitution,
            has_pushed: load > 0.0,
            ..Self::default()
        }
    }

    /// Whether it will rebound at the end of the step.
    fn is_due(&self, engine: &EngineSolver) -> bool {
        self.has_pushed
            && (engine.rebounds_again || !self.is_old)
            && self.restitution > 0.0
            && self.arriving > engine.least_rebound.into()
    }

    /// Whether it has stopped its sides in this step, so that they close too slowly to rebound in a later one.
    fn has_settled(&self, engine: &EngineSolver, masses: &[Mass]) -> bool {
        self.has_pushed && -self.parting(masses) <= engine.least_rebound.into()
    }

    /// The speed at which its sides part.
    #[inline(always)]
    fn parting(&self, masses: &[Mass]) -> f64 {
        self.constraint.velocity(masses).dot(self.constraint.normal)
    }

    /// The shift of its second side relative to its first, if the surface of an immovable side has moved for some `seconds`.
    #[inline(always)]
    fn between(&self, movers: &[Mover], seconds: f64, of: impl Fn(&Mover) -> DVec3) -> DVec3 {
        let Constraint {
            first,
            second,
            surface,
            ..
        } = self.constraint;
        second.map_or(surface * seconds, |side| of(&movers[side.index]))
            - first.map_or(DVec3::ZERO, |side| of(&movers[side.index]))
    }

    /// Its gap along its normal, some `seconds` into the step.
    #[inline(always)]
    fn gap_after(&self, movers: &[Mover], seconds: f64) -> f64 {
        let moved = self.between(movers, seconds, |mover| mover.shift - mover.start);
        self.gap + moved.dot(self.constraint.normal)
    }

    /// What the engine takes that gap to be. It follows one point of each ball, and a spin carries that point away from the surface.
    #[inline(always)]
    fn apparent_gap(&self, movers: &[Mover], seconds: f64) -> f64 {
        let Constraint {
            first,
            second,
            normal,
            ..
        } = self.constraint;
        let lift =
            |side: Side| side.lever * movers[side.index].turn.cross(normal).length_squared() / 2.0;
        self.gap_after(movers, seconds) + first.map_or(0.0, lift) + second.map_or(0.0, lift)
    }
}

/// Some bodies and their contacts, while they are being stepped. The velocities are the engine's own.
pub(crate) struct SoftSteps {
    pub engine: EngineSolver,
    pub masses: SmallVec<[Mass; 2]>,
    pub movers: SmallVec<[Mover; 2]>,
    pub contacts: SmallVec<[SoftContact; 2]>,
    /// The seconds since the contacts were found. The steps begin before that.
    pub clock: f64,
}

impl SoftSteps {
    /// Steps until the present, and on until every bounce is over. Returns the seconds from the `clock` to the moment at which the
    /// last of them leaves its surface, or `None` if none ever does. `measure` gives a contact's gap and normal for a shift of its
    /// second side.
    pub fn until_parted(
        &mut self,
        mut measure: impl FnMut(usize, DVec3) -> Result<(f64, DVec3), CutShort>,
    ) -> Result<Option<f64>, CutShort> {
        let (step, substep) = (f64::from(self.engine.step), self.engine.substep());
        let mut has_rebounded = false;
        while self.clock < MOST_STEPS * step {
            self.find_contacts(&mut measure)?;
            for count in 0..self.engine.substeps {
                let seconds = substep * f64::from(count);
                self.substep(seconds, substep);
                if has_rebounded && self.is_over(seconds + substep, false) {
                    return Ok(self.last_parting(seconds + substep));
                }
            }
            has_rebounded |= self.rebound();
            if !has_rebounded
                && self.clock >= 0.0
                && self
                    .contacts
                    .iter()
                    .all(|it| it.has_settled(&self.engine, &self.masses))
            {
                return Ok(None);
            }
            self.stop_at_fixed_surfaces();
            // With more contacts, the next substep still takes back some of what the rebound did.
            if (self.contacts.len() == 1 || !has_rebounded) && self.is_over(step, true) {
                return Ok(self.last_parting(step));
            }
        }
        Ok(None)
    }

    /// The speed below which a contact only jitters, which is what the strongest pull gives in a substep.
    fn jitter(&self) -> f64 {
        let pulls = self
            .movers
            .iter()
            .map(|mover| mover.pull.abs().element_sum());
        pulls.fold(0.0, f64::max) * self.engine.substep()
    }

    /// Whether the present has been reached some `seconds` into the step, and no contact is in a bounce or about to begin one.
    fn is_over(&self, seconds: f64, has_step_ended: bool) -> bool {
        let is_busy = |contact: &SoftContact| {
            let (gap, parting) = (
                contact.gap_after(&self.movers, seconds),
                contact.parting(&self.masses),
            );
            let is_pushing = !has_step_ended && contact.constraint.impulse > 0.0;
            (!has_step_ended && contact.is_due(&self.engine))
                || (contact.has_rebounded
                    && parting > 0.0
                    && (is_pushing || -gap > parting * self.engine.substep()))
                || (gap < -parting * f64::from(self.engine.step) && -parting > self.jitter())
        };
        self.clock >= 0.0 && !self.contacts.iter().any(is_busy)
    }

    /// The seconds until the last contact that has rebounded opens, from some `seconds` into the step. They may be negative.
    fn last_parting(&self, seconds: f64) -> Option<f64> {
        let opens_in = |contact: &SoftContact| {
            let parting = contact.parting(&self.masses);
            (contact.has_rebounded && parting > 0.0)
                .then(|| -contact.gap_after(&self.movers, seconds) / parting)
        };
        let last = self.contacts.iter().filter_map(opens_in).reduce(f64::max)?;
        Some(last.max(-self.engine.substep()))
    }

    /// Whether the engine has found all the contacts. It misses one if the body is past the piece by the start of the next step.
    pub fn has_seen_all(&self) -> bool {
        self.contacts.iter().all(|contact| contact.was_seen)
    }

    /// Whether the body at this `index` rests on any contact.
    pub fn is_held(&self, index: usize) -> bool {
        self.contacts.iter().any(|contact| {
            let Constraint {
                first,
                second,
                impulse,
                ..
            } = contact.constraint;
            impulse > 0.0
                && [first, second]
                    .iter()
                    .flatten()
                    .any(|side| side.index == index)
                && contact.parting(&self.masses) <= self.jitter()
        })
    }

    fn find_contacts(
        &mut self,
        measure: &mut impl FnMut(usize, DVec3) -> Result<(f64, DVec3), CutShort>,
    ) -> Result<(), CutShort> {
        for mover in &mut self.movers {
            (mover.start, mover.turn) = (mover.shift, DVec3::ZERO);
        }
        for (index, contact) in self.contacts.iter_mut().enumerate() {
            let (gap, normal) = measure(
                index,
                contact.between(&self.movers, self.clock, |it| it.shift),
            )?;
            let constraint = &mut contact.constraint;
            (constraint.normal, constraint.push) = (normal, normal);
            constraint.rub = constraint.rub.reject_from_normalized(normal);
            // The point of contact is in the middle of the gap.
            let sides = [&mut constraint.first, &mut constraint.second];
            for (side, lever) in sides.into_iter().zip(contact.levers) {
                if let Some(side) = side.as_mut().filter(|_| lever > 0.0) {
                    side.lever = lever + gap.max(-lever) / 2.0;
                }
            }
            let velocity_of = |side: Side| self.masses[side.index].velocity;
            let velocity = constraint.second.map_or(constraint.surface, velocity_of)
                - constraint.first.map_or(DVec3::ZERO, velocity_of);
            let travel = velocity.length() * f64::from(self.engine.step * self.engine.look_ahead);
            contact.is_seen = gap <= travel.max(self.engine.foresight.into());
            contact.was_seen |= contact.is_seen;
            if !contact.is_seen {
                (constraint.impulse, constraint.rub) = (0.0, DVec3::ZERO);
            }
            (contact.gap, contact.arriving) = (gap, -velocity.dot(normal));
            contact.is_old = core::mem::take(&mut contact.has_pushed);
        }
        Ok(())
    }

    /// Takes one `substep`, which begins some `seconds` into the step.
    fn substep(&mut self, seconds: f64, substep: f64) {
        for (mass, mover) in self.masses.iter_mut().zip(&self.movers) {
            mass.velocity =
                (mass.velocity + mover.pull * substep) * (1.0 + mover.drags[0] * substep).recip();
            mass.spin *= (1.0 + mover.drags[1] * substep).recip();
        }
        // Each contact starts from the impulse that it ended with, which is called a warm start.
        for contact in self
            .contacts
            .iter()
            .filter(|it| it.constraint.impulse > 0.0)
        {
            contact.constraint.repeat(&mut self.masses);
        }
        self.solve(seconds, substep, true);
        for (mass, mover) in self.masses.iter().zip(&mut self.movers) {
            mover.shift += mass.velocity * substep;
            mover.turn += mass.spin * substep;
        }
        self.solve(seconds + substep, substep, false);
        self.clock += substep;
    }

    /// Corrects each contact once, some `seconds` into the step. If it `is_sprung`, bodies that overlap are pushed apart.
    #[inline(always)]
    fn solve(&mut self, seconds: f64, substep: f64, is_sprung: bool) {
        let (engine, masses) = (&self.engine, &mut self.masses[..]);
        for contact in self.contacts.iter_mut().filter(|it| it.is_seen) {
            let gap = contact.apparent_gap(&self.movers, seconds);
            let constraint = &mut contact.constraint;
            let (parting, firmness) = if gap <= 0.0 && is_sprung {
                let spring = engine.springs[usize::from(constraint.second.is_none())];
                let (rate, firmness) = softness(spring, substep);
                ((-gap * rate).min(engine.fastest_push.into()), firmness)
            } else {
                (gap.max(0.0) * -substep.recip(), 1.0)
            };
            constraint.parting = parting;
            if constraint.impulse == 0.0
                && constraint.rub == DVec3::ZERO
                && constraint.closing(masses) <= 0.0
            {
                continue;
            }
            constraint.press(masses, firmness);
            if !is_sprung || engine.rubs_while_sprung {
                constraint.resist_slip(masses);
            }
            contact.has_pushed |= constraint.impulse > 0.0;
        }
    }

    /// Ends a step with the rebounds that are due, and returns whether there are any.
    fn rebound(&mut self) -> bool {
        let mut has_rebounded = false;
        for contact in self
            .contacts
            .iter_mut()
            .filter(|it| it.is_due(&self.engine))
        {
            contact.constraint.parting = contact.restitution * contact.arriving;
            contact.constraint.press(&mut self.masses, 1.0);
            (contact.has_rebounded, has_rebounded) = (true, true);
        }
        has_rebounded
    }

    /// Takes back the part of a step by which a fast body went into a surface that is fixed, if the engine does that.
    fn stop_at_fixed_surfaces(&mut self) {
        let (step, depth) = (
            f64::from(self.engine.step),
            f64::from(self.engine.deepest_fast_overlap),
        );
        for contact in self.contacts.iter().filter(|contact| contact.gap > -depth) {
            let (Some(side), None, DVec3::ZERO) = (
                contact.constraint.first,
                contact.constraint.second,
                contact.constraint.surface,
            ) else {
                continue;
            };
            let gap = contact.gap_after(&self.movers, step);
            let (mover, mass) = (&mut self.movers[side.index], &self.masses[side.index]);
            let speed = || mass.velocity.length() + mass.spin.length() * mover.thickness;
            if gap < -depth && speed() * step > FAST * mover.thickness {
                mover.shift = mover
                    .start
                    .lerp(mover.shift, (contact.gap + depth) / (contact.gap - gap));
            }
        }
    }
}

/// The share of an overlap that a `spring` takes off in a second, and the share of a rigid contact's impulse that it gives. These
/// follow from one implicit Euler step of a damped spring.
#[inline(always)]
fn softness(spring: Spring, substep: f64) -> (f64, f64) {
    let rate = core::f64::consts::TAU * f64::from(spring.frequency);
    let damping = 2.0 * f64::from(spring.damping_ratio) + substep * rate;
    let stiffness = substep * rate * damping;
    (rate / damping, stiffness / (1.0 + stiffness))
}
