//! The members that touch each other at one event, with their touches, and the world that is around them.

use std::borrow::Cow;

use bevy_math::DVec3;
use smallvec::{SmallVec, smallvec};

use super::member::{Member, Part};
use super::neighbours::Neighbours;

use super::stage::Stage;
use crate::geometry::{PredictionVector, WideVector};
use crate::index::{Filter, Proxy};
use crate::motion::{Field, Path, Relative, State};
use crate::shape::Piece;
use crate::solve::impulses::{Constraint, Mass};
use crate::solve::{CutShort, Meeting, Party, Proximity, Tolerance};
use crate::support::id::{Id, IdMap};
use crate::support::sort::sort_by_key;
use crate::world::images::MOST_IMAGES;
use crate::world::store::BodyView;
use crate::world::timeline::Timeline;

/// A body that a member may touch, with the lap that leads to the image of it that is meant. That is zero unless the world wraps.
#[derive(Clone, Copy)]
pub(super) enum Target<'a, V: PredictionVector> {
    /// The index of another member, and that of its part.
    Member(usize, usize, V::Wide),
    Immovable(BodyView<'a, V>, V::Wide),
}

impl<V: PredictionVector> Target<'_, V> {
    /// The index of the member and that of its part, unless the body is immovable.
    pub fn member(self) -> Option<(usize, usize)> {
        match self {
            Self::Member(member, part, _) => Some((member, part)),
            Self::Immovable(..) => None,
        }
    }

    /// The same body, in another `lap`.
    fn in_lap(self, lap: V::Wide) -> Self {
        match self {
            Self::Member(member, part, _) => Self::Member(member, part, lap),
            Self::Immovable(body, _) => Self::Immovable(body, lap),
        }
    }
}

/// Two convex pieces that touch.
#[derive(Clone)]
pub(super) struct Facet<'a, V: PredictionVector> {
    /// The index of a member, and that of its part.
    pub own: (usize, usize),
    pub other: Target<'a, V>,
    pub pieces: [Piece; 2],
    pub near: Proximity,
    /// The index of the touch that it belongs to. Facets that lie in one plane make one touch.
    pub touch: usize,
}

/// How a touch came about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Onset {
    /// Its sides are not closing, or a character only goes on straining against it.
    Resting,
    /// The member slides or walks onto it from the surface before.
    Bend,
    /// The member settles on it.
    Settling,
    Impact,
}

/// One surface that a member touches.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// The index of its nearest facet.
    pub facet: usize,
    pub ids: [Id; 2],
    /// The members on its two sides.
    pub members: (usize, Option<usize>),
    /// Its sides hold the members' places in the island.
    pub constraint: Constraint,
    pub restitution: f64,
    /// The friction of its two materials. The constraint has none if either side walks or is taken to roll.
    pub friction: f64,
    /// Where it is in the world.
    pub point: DVec3,
    /// How much wider its gap is than the gap at rest.
    pub excess: f64,
    /// The acceleration with which the two sides are pressed together, or zero.
    pub pressing: f64,
    /// If the sides close or part more slowly than this, they rest on each other.
    pub rest_speed: f64,
    /// Whether the surface is immovable and keeps a constant velocity, or is that of another member.
    pub is_steady: bool,
    /// How it came about, and the greatest speed at which it has closed in this event.
    pub onset: Onset,
    pub speed: f64,
    /// Whether it carries on from a curved support.
    pub is_continued: bool,
    /// Whether a physics engine is in the middle of a bounce off it.
    pub is_rebounding: bool,
    /// The side that walks on it, if either does: 0 for the first, and 1 for the second.
    pub walker: Option<usize>,
}

/// A contact of a [`Replay`].
#[derive(Clone)]
pub(super) struct Link<'a, V: PredictionVector> {
    pub facet: Facet<'a, V>,
    /// Its sides hold the indices of members.
    pub constraint: Constraint,
    pub restitution: f64,
    /// The impulse that it bore in each substep before the bounce.
    pub load: f64,
}

/// One member of a [`Replay`].
#[derive(Clone, Copy)]
pub(super) struct Player {
    pub member: usize,
    /// When it joined, where it was then and how it moved.
    pub time: f64,
    pub position: DVec3,
    pub mass: Mass,
    pub acceleration: DVec3,
    pub angular_acceleration: DVec3,
    /// Its state and its spin at the end of the replay.
    pub outcome: (State<DVec3>, DVec3),
}

/// One or more bounces that overlap in time, and that have been worked out in a physics engine's own steps.
pub(super) struct Replay<'a, V: PredictionVector> {
    /// The start of its first step, and the time at which its last bounce leaves its surface.
    pub span: [f64; 2],
    pub players: Vec<Player>,
    pub links: Vec<Link<'a, V>>,
    /// Whether its members have taken up their outcomes.
    pub is_over: bool,
}

/// The state of one event.
pub(super) struct Island<'a, V: PredictionVector> {
    pub time: f64,
    /// The indices of its members, and their masses in the same order.
    pub members: Vec<usize>,
    pub masses: Vec<Mass>,
    pub facets: Vec<Facet<'a, V>>,
    pub touches: Vec<Touch>,
    /// A buffer for the constraints that are being solved.
    pub constraints: Vec<Constraint>,
    /// The index of the replay that this event has begun, if it has begun one.
    pub replay: Option<usize>,
}

impl<V: PredictionVector> Default for Island<'_, V> {
    fn default() -> Self {
        Self {
            time: 0.0,
            members: Vec::new(),
            masses: Vec::new(),
            facets: Vec::new(),
            touches: Vec::new(),
            constraints: Vec::new(),
            replay: None,
        }
    }
}

/// A probe, as the members see it.
#[derive(Clone, Copy)]
pub(super) struct Guests<'a, V: PredictionVector> {
    /// The probe's bodies, if it is immovable. Otherwise it is a member.
    pub obstacles: &'a [BodyView<'a, V>],
    /// Whether the real body with this id is left out altogether.
    pub replaces: &'a dyn Fn(Id) -> bool,
    /// Whether the probe passes through the real body with this id.
    pub ignores: &'a dyn Fn(Id) -> bool,
}

/// The members, and all that they can meet.
pub(super) struct Cast<'a, V: PredictionVector> {
    pub stage: &'a Stage<'a, V>,
    pub guests: Guests<'a, V>,
    pub members: Vec<Member<'a, V>>,
    /// The slots of the members' bodies, in rising order.
    pub slots: Vec<u32>,
    pub neighbours: Neighbours,
    /// The boxes of the neighbours are relative to this path. So members that fall side by side have small boxes.
    pub frame: Path<V::Wide>,
    pub field: Field,
    /// When immovable crafts stop at impacts with each other, and when they stop at impacts with members.
    pub timeline: Timeline<'a, V>,
    pub stops: IdMap<f64>,
    pub replays: Vec<Replay<'a, V>>,
}

impl<'a, V: PredictionVector> Cast<'a, V> {
    pub fn until(&self) -> f64 {
        self.stage.until.into()
    }

    pub fn part(&self, (member, part): (usize, usize)) -> &Part<'a, V> {
        &self.members[member].parts[part]
    }

    pub fn body(&self, target: Target<'a, V>) -> BodyView<'a, V> {
        match target {
            Target::Member(member, part, _) => self.part((member, part)).body,
            Target::Immovable(body, _) => body,
        }
    }

    /// The index of the replay that a `member` is in at some `time`, or left less than a step before. A new contact joins that one.
    pub fn replay_of(&self, member: usize, time: f64) -> Option<usize> {
        let (index, engine) = self.members[member]
            .replay
            .zip(self.members[member].engine)?;
        let replay = &self.replays[index];
        let is_whole = || {
            replay
                .players
                .iter()
                .all(|it| self.members[it.member].replay == Some(index))
        };
        (!replay.is_over || (time < replay.span[1] + f64::from(engine.step) && is_whole()))
            .then_some(index)
    }

    /// Whether `own` is turned by `other`.
    pub fn turns(&self, own: BodyView<V>, other: BodyView<V>) -> bool {
        let is_ignored = (own.is_imagined && (self.guests.ignores)(other.id))
            || (other.is_imagined && (self.guests.ignores)(own.id));
        !is_ignored && own.is_turned_by(other)
    }

    /// The coarser of the tolerances of the two sides of a contact.
    pub fn tolerance(&self, member: usize, other: Target<'a, V>) -> Tolerance {
        let own = self.members[member].tolerance;
        let Target::Member(other, ..) = other else {
            return own;
        };
        let theirs = self.members[other].tolerance;
        Tolerance {
            touch: own.touch.max(theirs.touch),
            seam: own.seam.min(theirs.seam).max(own.touch).max(theirs.touch),
        }
    }

    /// Lists the immovable bodies that a part may come within `range` of during a `span`, in the order of their ranks. Each comes
    /// with its slot, unless it is a probe's.
    pub fn immovables_near(
        &self,
        own: (usize, usize),
        span: [f64; 2],
        range: f64,
        found: &mut Vec<(BodyView<'a, V>, Option<u32>)>,
        slots: &mut Vec<u32>,
    ) {
        let (part, stage) = (self.part(own), self.stage);
        let mut proxy: Proxy<V> = part.body.proxy();
        proxy.ball.position = V::narrow(part.centre);
        proxy.ball.radius = (proxy.ball.radius + range as f32).min(f32::MAX);
        if self.members[own.0].response.rigid_body.is_some() {
            // The engine's layers, and not those of the prediction, decide what turns its bodies.
            proxy.filter = Filter {
                memberships: u32::MAX,
                filters: u32::MAX,
                ..proxy.filter
            };
        }
        stage
            .scene
            .near_path((proxy, &part.path), span, &stage.layers, slots);
        let real = slots
            .iter()
            .filter(|slot| self.slots.binary_search(slot).is_err())
            .map(|&slot| (stage.view(slot), Some(slot)));
        found.clear();
        found.extend(real.filter(|(body, _)| !(self.guests.replaces)(body.id)));
        found.extend(self.guests.obstacles.iter().map(|&body| (body, None)));
        if found.len() > 1 {
            sort_by_key(found, |(body, _)| stage.scene.bodies.rank(body.id));
        }
    }

    /// The time at which an immovable `body` is gone, or `until` if that is sooner.
    pub fn lasts_until(&mut self, body: BodyView<V>, until: f64) -> f64 {
        let until = until.min(body.lasts_until(f32::INFINITY).into());
        if !body.rules().stops_at_impact {
            return until;
        }
        let stop = if body.is_imagined {
            f32::INFINITY
        } else {
            self.timeline.lasts_until(body, None, self.stage.until)
        };
        until.min(stop.into()).min(
            self.stops
                .get(&body.craft())
                .copied()
                .unwrap_or(f64::INFINITY),
        )
    }

    /// The path of an immovable `body`.
    pub fn path_of(&self, body: BodyView<'a, V>) -> Cow<'a, Path<V::Wide>> {
        body.path(self.until())
    }

    /// Calls `ask` with `other` as the searches for contacts need it.
    pub fn with_party<T>(&self, other: Target<'a, V>, ask: impl FnOnce(Party<V::Wide>) -> T) -> T {
        let path;
        let (party, lap) = match other {
            Target::Member(member, part, lap) => (self.part((member, part)).party(), lap),
            Target::Immovable(body, lap) => {
                path = self.path_of(body);
                (body.party(&path), lap)
            }
        };
        ask(Party {
            centre: party.centre + lap,
            ..party
        })
    }

    /// The images of `other` that a part may touch during a `span`.
    #[inline]
    pub fn images(
        &self,
        own: (usize, usize),
        other: Target<'a, V>,
        span: [f64; 2],
    ) -> Result<SmallVec<[Target<'a, V>; 1]>, CutShort> {
        let wrap = &self.stage.scene.bodies.wrap;
        if !(wrap.is_on() && wrap.repeats(self.body(other).ball.radius.into())) {
            return Ok(smallvec![other]);
        }
        let ours = self.part(own);
        let chord = self.with_party(other, |theirs| {
            Relative::new(&ours.path, theirs.path, theirs.centre - ours.centre)
                .chord(span[0], span[1])
        });
        let radii = f64::from(ours.body.ball.radius) + f64::from(self.body(other).ball.radius);
        let (reach, [from, to]) = (
            chord.pad + radii + 4.0 * self.tolerance(own.0, other).seam,
            [chord.from, chord.to].map(WideVector::to_3d),
        );
        let laps = wrap
            .laps_between([-from.max(to) - reach, -from.min(to) + reach], MOST_IMAGES)
            .ok_or(CutShort)?;
        Ok(laps.map(|lap| other.in_lap(lap)).collect())
    }

    /// Calls `ask` with the meeting of a part and `other` during a `span`.
    pub fn meet<T>(
        &self,
        own: (usize, usize),
        other: Target<'a, V>,
        span: [f64; 2],
        ask: impl FnOnce(&Meeting) -> T,
    ) -> T {
        self.with_party(other, |theirs| {
            Meeting::with(
                [self.part(own).party(), theirs],
                span,
                &self.members[own.0].work,
                ask,
            )
        })
    }

    /// The velocity of an immovable `body` at a `point` of the world and some `time`.
    pub fn velocity_of(&self, body: BodyView<'a, V>, point: DVec3, time: f64) -> DVec3 {
        if !body.is_bent() {
            return body.ball.velocity.widen().to_3d();
        }
        let state = self.path_of(body).state(time);
        let arm = point - (body.centre() + state.position).to_3d();
        state.velocity.to_3d()
            + body
                .turn()
                .map_or(DVec3::ZERO, |turn| turn.turn(time).velocity_at(arm))
    }

    /// The velocity of an immovable `body` if that is constant from this `time` on, and the end of its leg.
    pub fn steadiness(&self, body: BodyView<'a, V>, time: f64) -> (Option<DVec3>, f64) {
        if !body.is_bent() {
            return (Some(body.ball.velocity.widen().to_3d()), f64::INFINITY);
        }
        let path = self.path_of(body);
        let (leg, end) = path.leg_at(time);
        let is_steady = body.spins().all(|spin| spin.is_still_from(time))
            && leg.acceleration(time - path.start) == Some(V::Wide::default());
        (is_steady.then(|| path.state(time).velocity.to_3d()), end)
    }

    /// Where the middle of a contact is in the world, if a part has this proximity to something at some `time`.
    pub fn point_of(&self, own: (usize, usize), near: &Proximity, time: f64) -> DVec3 {
        let part = self.part(own);
        (part.centre + part.path.state(time).position).to_3d() + near.point
    }
}
