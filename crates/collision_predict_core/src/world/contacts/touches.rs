//! The first stage of an event: finds what its member touches, and what those members touch in turn.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::island::{Cast, Facet, Island, Onset, Player, Target, Touch};
use super::member::{Member, Phase};
use super::slides::SlideBuffers;
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{EngineSolver, Spin};
use crate::shape::Aabb;
use crate::solve::CutShort;
use crate::solve::impulses::{Constraint, Side, Yields};
use crate::support::sort::sort_by;
use crate::world::store::BodyView;

/// A member that touches more pieces than this is buried in a heap, and is not followed.
const MOST_FACETS: usize = 64;
/// The cosine of the greatest angle by which the normal of a curved support can differ from the one that was expected.
const SAME_SUPPORT: f64 = 0.95;
/// A speed along a normal that is below this share of the speeds of the two sides comes only from rounding them to `f32`.
const ROUNDING: f64 = 16.0 * f32::EPSILON as f64;
/// A spin leaves a contact alone if its axis is within this many radians of the normal.
const TWIST: f64 = 1e-3;

/// Why an event could not be carried through.
pub(super) enum Interruption {
    /// A member ran out of work, or a path is not known.
    CutShort,
    /// A member has touched the followed body in this slot, which is not a member but must become one.
    Woke(u32),
}

impl From<CutShort> for Interruption {
    fn from(_: CutShort) -> Self {
        Self::CutShort
    }
}

/// Buffers that each event reuses.
pub(super) struct Scratch<'a, V: PredictionVector> {
    pub immovables: Vec<(BodyView<'a, V>, Option<u32>)>,
    pub indices: Vec<u32>,
    pub slides: SlideBuffers,
    /// Each member's place in the present island, if it is in that.
    pub places: Vec<Option<usize>>,
    /// Whether a followed body that is not a member becomes one when it is touched. If not, it is immovable.
    pub wakes: bool,
}

impl<'a, V: PredictionVector> Island<'a, V> {
    /// Makes this the island of a `member` at some `time`, and brings all its members to that time.
    pub fn gather(
        &mut self,
        cast: &mut Cast<'a, V>,
        scratch: &mut Scratch<'a, V>,
        member: usize,
        time: f64,
    ) -> Result<(), Interruption> {
        self.clear(scratch);
        self.time = time;
        // A member that flies off at the end of a replayed bounce rests on nothing, and its next sweep finds anything else.
        let is_leaving = cast.members[member].supports.is_empty()
            && cast.members[member]
                .replay
                .map(|it| &cast.replays[it])
                .is_some_and(|replay| {
                    !replay.is_over
                        && replay.span[1] == time
                        && replay.players.len() == 1
                        && replay.links.len() == 1
                });
        self.admit(cast, scratch, member);
        for place in 0.. {
            let Some(&member) = self.members.get(place) else {
                break;
            };
            // A member that only brakes turns for nothing, but other members may bounce off it.
            let may_touch = cast.members[member].response.is_solid() || cast.members.len() > 1;
            if cast.members[member].is_active() && may_touch && !is_leaving {
                let first = self.facets.len();
                self.find_facets(cast, scratch, member)?;
                self.group_facets(cast, first);
            }
            let due = cast.members[member]
                .rebounds
                .iter()
                .filter(|rebound| rebound.time <= time);
            for partner in due
                .filter_map(|rebound| rebound.constraint.second)
                .collect::<Vec<_>>()
            {
                self.admit(cast, scratch, partner.index);
            }
        }
        self.masses.clear();
        self.masses
            .extend(self.members.iter().map(|&member| cast.members[member].mass));
        for index in 0..self.touches.len() {
            self.describe(cast, scratch, index);
        }
        self.find_continued(cast);
        self.stop_turns(cast);
        Ok(())
    }

    pub fn clear(&mut self, scratch: &mut Scratch<'a, V>) {
        self.members
            .drain(..)
            .for_each(|member| scratch.places[member] = None);
        self.facets.clear();
        self.touches.clear();
        self.replay = None;
    }

    fn admit(&mut self, cast: &mut Cast<'a, V>, scratch: &mut Scratch<'a, V>, index: usize) {
        if scratch.places[index].is_none() {
            scratch.places[index] = Some(self.members.len());
            self.members.push(index);
            let member = &mut cast.members[index];
            if member.is_active() {
                member.is_asleep = false;
                member.advance_to(self.time);
                member.update_tolerance();
                if let Some(replay) = cast.replay_of(index, self.time) {
                    self.admit_players(cast, scratch, replay);
                }
            }
        }
    }

    /// Admits all the members of a `replay`, and gives them their outcomes if it has come to its end.
    fn admit_players(
        &mut self,
        cast: &mut Cast<'a, V>,
        scratch: &mut Scratch<'a, V>,
        replay: usize,
    ) {
        let is_due = self.time >= cast.replays[replay].span[1]
            && !core::mem::replace(&mut cast.replays[replay].is_over, true);
        for number in 0..cast.replays[replay].players.len() {
            let Player {
                member,
                outcome: (state, spin),
                ..
            } = cast.replays[replay].players[number];
            self.admit(cast, scratch, member);
            let member = &mut cast.members[member];
            if is_due && member.is_active() {
                (member.mass.velocity, member.mass.spin) = (state.velocity, spin);
                member.position = state.position;
                member.set_out(member.last_acceleration());
            }
        }
    }

    /// Lists the pieces that touch a member. Those of members that are earlier in the island have been listed already.
    fn find_facets(
        &mut self,
        cast: &mut Cast<'a, V>,
        scratch: &mut Scratch<'a, V>,
        index: usize,
    ) -> Result<(), Interruption> {
        let (time, member, first) = (self.time, &cast.members[index], self.facets.len());
        let slack = 4.0 * member.tolerance.seam;
        scratch.indices.clear();
        if cast.members.len() > 1 {
            let centre = member.course.state().position.to_3d() + member.position
                - cast.frame.state(time).position.to_3d();
            cast.neighbours.query(
                Aabb::around([centre; 2], member.reach + slack),
                &mut scratch.indices,
            );
        }
        let is_new = |&other: &usize| {
            let theirs = &cast.members[other];
            theirs.phase != Phase::Gone
                && theirs.start <= time
                && (!theirs.is_active()
                    || scratch.places[other]
                        .is_none_or(|place| Some(place) > scratch.places[index]))
        };
        let others: Vec<_> = scratch
            .indices
            .iter()
            .map(|&other| other as usize)
            .filter(is_new)
            .collect();

        for own in (0..member.parts.len()).map(|part| (index, part)) {
            let body = cast.part(own).body;
            if cast.part(own).lifetime() <= time || body.rules().stops_nothing {
                continue;
            }
            cast.immovables_near(
                own,
                [time; 2],
                slack,
                &mut scratch.immovables,
                &mut scratch.indices,
            );
            for &(other, slot) in &scratch.immovables {
                let is_there = cast.turns(body, other)
                    && other.first_path().start <= time
                    && cast.lasts_until(other, f64::INFINITY) > time;
                if is_there
                    && self.add_facets(cast, own, Target::Immovable(other, V::Wide::default()))?
                    && scratch.wakes
                    && cast.turns(other, body)
                {
                    slot.map_or(Ok(()), |slot| Err(Interruption::Woke(slot)))?;
                }
            }
            for (other, part) in others
                .iter()
                .flat_map(|&other| {
                    (0..cast.members[other].parts.len()).map(move |part| (other, part))
                })
                .collect::<Vec<_>>()
            {
                let theirs = cast.part((other, part));
                let is_solid = theirs.lifetime() > time
                    && (cast.turns(body, theirs.body) || cast.turns(theirs.body, body));
                if is_solid
                    && self.add_facets(
                        cast,
                        own,
                        Target::Member(other, part, V::Wide::default()),
                    )?
                {
                    self.admit(cast, scratch, other);
                }
                if self.facets.len() > first + MOST_FACETS {
                    return Err(Interruption::CutShort);
                }
            }
        }
        Ok(())
    }

    /// Lists the pieces of one pair that touch, and returns whether there are any.
    fn add_facets(
        &mut self,
        cast: &mut Cast<'a, V>,
        own: (usize, usize),
        other: Target<'a, V>,
    ) -> Result<bool, CutShort> {
        let mut is_met = false;
        for image in cast.images(own, other, [self.time; 2])? {
            is_met |= self.add_facets_of_image(cast, own, image)?;
        }
        Ok(is_met)
    }

    fn add_facets_of_image(
        &mut self,
        cast: &mut Cast<'a, V>,
        own: (usize, usize),
        other: Target<'a, V>,
    ) -> Result<bool, CutShort> {
        let (member, id, before) = (&cast.members[own.0], cast.body(other).id, self.facets.len());
        if member.journey.buried_in.contains(&id) {
            return Ok(false);
        }
        let (tolerance, one_way) = (
            cast.tolerance(own.0, other),
            cast.one_way(own, other, self.time),
        );
        // A leg along a curve ends only near its surface. The gap is closed again if the member is still headed along it.
        let curved = || member.supports.iter().filter(|support| support.is_curved);
        let range = if curved().next().is_some() {
            tolerance.seam
        } else {
            tolerance.touch
        };
        let mut is_buried = cast.meet(own, other, [self.time; 2], |meeting| {
            if member.phase == Phase::Starting && one_way.is_none() && meeting.is_buried() {
                return Ok(true);
            }
            meeting.each_touch(range, tolerance, &mut |pieces, near| {
                let is_touching = near.gap <= tolerance.rest_gap(near.radii) + tolerance.touch;
                if (is_touching
                    || curved().any(|support| support.normal.dot(near.normal) >= SAME_SUPPORT))
                    && one_way.is_none_or(|one_way| {
                        meeting.holds(
                            cast.one_way_now(own, other, one_way, &near),
                            &near,
                            self.time,
                        )
                    })
                {
                    self.facets.push(Facet {
                        own,
                        other,
                        pieces: [pieces[0].clone(), pieces[1].clone()],
                        near,
                        touch: usize::MAX,
                    });
                }
            })?;
            Ok(false)
        })?;
        // A shot that starts with its centre inside its thrower must not bounce off the far side.
        let depth = other.member().map_or(member.thickness, |(other, _)| {
            member.thickness.min(cast.members[other].thickness)
        }) + 4.0 * tolerance.seam;
        let is_inside = |Facet { near, .. }: &Facet<V>| {
            near.gap < -depth && near.velocity.dot(near.normal) < -TWIST * near.velocity.length()
        };
        if member.phase == Phase::Starting
            && member.engine.is_none()
            && self.facets[before..].iter().any(is_inside)
        {
            self.facets.truncate(before);
            is_buried = true;
        }
        let is_met = self.facets.len() > before;
        let theirs = other
            .member()
            .map(|(other, _)| (other, cast.part(own).body.id));
        for (member, id) in [Some((own.0, id)), theirs].into_iter().flatten() {
            let journey = &mut cast.members[member].journey;
            journey.buried_in.extend(is_buried.then_some(id));
            if is_met && !journey.met.contains(&id) {
                journey.met.push(id);
            }
        }
        Ok(is_met)
    }

    /// Makes touches of the facets from the `first` on. A facet that lies behind the plane of another adds nothing to it. That is
    /// what keeps a craft from catching on the inner edges of a floor.
    fn group_facets(&mut self, cast: &Cast<'a, V>, first: usize) {
        let (time, facets) = (self.time, &mut self.facets[first..]);
        if facets.len() > 1 {
            sort_by(facets, |one, other| one.near.gap.total_cmp(&other.near.gap));
        }
        let velocity = |facet: &Facet<'a, V>| match facet.other {
            Target::Immovable(body, _) => cast.steadiness(body, time).0,
            Target::Member(..) => None,
        };
        let covers = |front: &Facet<'a, V>, back: &Facet<'a, V>| {
            let move_alike = cast.body(front.other).id == cast.body(back.other).id
                || velocity(front).is_some_and(|own| Some(own) == velocity(back));
            let least =
                front.near.gap.min(back.near.gap) - cast.tolerance(back.own.0, back.other).seam;
            move_alike
                && cast.meet(back.own, back.other, [time; 2], |meeting| {
                    meeting.gap_along(&back.pieces, front.near.normal)
                }) >= least
        };
        // Each facet points at the one that covers it, or at itself.
        (0..facets.len()).for_each(|index| facets[index].touch = index);
        for back in (0..facets.len()).rev() {
            let mut fronts =
                (0..facets.len()).filter(|&front| front != back && facets[front].touch == front);
            facets[back].touch = fronts
                .find(|&front| covers(&facets[front], &facets[back]))
                .unwrap_or(back);
        }
        let root = |mut index: usize| {
            while facets[index].touch != index {
                index = facets[index].touch;
            }
            index
        };
        let roots: SmallVec<[usize; 8]> = (0..facets.len()).map(root).collect();
        for leader in (0..facets.len()).filter(|&index| roots[index] == index) {
            (0..facets.len())
                .filter(|&index| roots[index] == leader)
                .for_each(|index| facets[index].touch = self.touches.len());
            let Facet { own, other, .. } = facets[leader];
            self.touches.push(Touch {
                facet: first + leader,
                ids: [cast.part(own).body.id, cast.body(other).id],
                members: (own.0, other.member().map(|(other, _)| other)),
                constraint: Constraint::default(),
                restitution: 0.0,
                friction: 0.0,

                point: DVec3::ZERO,
                excess: 0.0,
                pressing: 0.0,
                rest_speed: 0.0,
                is_steady: true,
                onset: Onset::Resting,
                speed: 0.0,
                is_continued: false,
                is_rebounding: false,
                walker: None,
            });
        }
    }

    /// Works out all that the later stages need to know of one touch.
    fn describe(&mut self, cast: &Cast<'a, V>, scratch: &Scratch<'a, V>, index: usize) {
        let (touch, time) = (&mut self.touches[index], self.time);
        let Facet {
            own, other, near, ..
        } = self.facets[touch.facet];
        let (ours, theirs) = (
            &cast.members[own.0],
            touch.members.1.map(|other| &cast.members[other]),
        );
        let bodies = [cast.part(own).body, cast.body(other)];
        let side = |index: usize, [own, other]: [BodyView<V>; 2], opponent: Option<&Member<V>>| {
            let member = &cast.members[index];
            let is_heavier = opponent
                .is_some_and(|it| it.is_active() && member.response.dominates(&it.response));
            let yields = match member.is_active() && cast.turns(own, other) {
                true if is_heavier => Yields::IfItMust,
                true => Yields::Always,
                false => Yields::Never,
            };
            Some(Side {
                index: scratch.places[index]?,
                lever: member.lever,
                yields,
            })
        };
        touch.point = cast.point_of(own, &near, time);
        let (restitution, friction) = coefficients(ours, theirs, bodies);
        (touch.restitution, touch.friction) = (restitution, friction);
        let is_unhindered =
            [Some(ours), theirs]
                .into_iter()
                .flatten()
                .any(|Member { response, .. }| {
                    response.is_solid()
                        && (response.max_slope.is_some()
                            || response.rigid_body.is_some_and(|body| body.is_rolling))
                });
        touch.constraint = Constraint {
            first: side(own.0, bodies, theirs),
            second: touch
                .members
                .1
                .and_then(|other| side(other, [bodies[1], bodies[0]], Some(ours))),
            normal: near.normal,
            push: near.normal,
            friction: if is_unhindered { 0.0 } else { friction },
            ..Constraint::default()
        };
        if let Target::Immovable(body, lap) = other {
            touch.constraint.surface = cast.velocity_of(body, touch.point - lap.to_3d(), time);
            touch.is_steady = cast.steadiness(body, time).0.is_some();
        }

        let accelerations = |member: &Member<V>| {
            [member.pull(&cast.field, 0.0).0, member.last_acceleration()]
                .map(|it| it.dot(near.normal))
        };
        let [a, b] = [Some(ours), theirs.filter(|it| it.is_active())]
            .map(|member| member.map_or([0.0; 2], accelerations));
        let pressing = (a[0] - b[1]).max(a[1] - b[0]).max(a[1] - b[1]);
        let least = TWIST * ours.pull(&cast.field, 0.0).0.length();
        touch.pressing = if pressing > least { pressing } else { 0.0 };
        let tolerance = cast.tolerance(own.0, other);
        touch.excess = near.gap - tolerance.rest_gap(near.radii);
        let speeds = ours.mass.velocity.length()
            + theirs
                .map_or(touch.constraint.surface, |it| it.mass.velocity)
                .length();
        // Precise crafts may share a vast speed, and that is rounded at most once.
        let rounding = match ours.course.precise.is_some() {
            true => ROUNDING * near.velocity.length() + f64::from(f32::EPSILON) / 2.0 * speeds,
            false => ROUNDING * speeds,
        };
        // A hop that stays within the tolerance is no hop, and rounding a position tilts the normal of a round surface.
        let tilt = (tolerance.touch / near.radii).min(TWIST);
        touch.rest_speed = (2.0 * touch.pressing.max(least) * tolerance.touch).sqrt()
            + rounding
            + ours
                .engine
                .map_or(0.0, |engine| tolerance.touch / f64::from(engine.step))
            + if near.radii > 0.0 {
                tilt * near.velocity.length()
            } else {
                0.0
            };
    }

    /// Marks the touch that best carries on each curved support.
    fn find_continued(&mut self, cast: &Cast<'a, V>) {
        for &member in &self.members {
            for support in cast.members[member]
                .supports
                .iter()
                .filter(|support| support.is_curved)
            {
                let likeness = |touch: &Touch| {
                    touch
                        .normal_from(member)
                        .map_or(0.0, |normal| normal.dot(support.normal))
                };
                let best = self
                    .touches
                    .iter_mut()
                    .max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
                if let Some(touch) = best.filter(|touch| likeness(touch) >= SAME_SUPPORT) {
                    touch.is_continued = true;
                }
            }
        }
    }

    /// Stops a member from turning if a part that turns has met something, since a contact cannot be followed through a tumble. A
    /// spin about the normal goes on, unless an engine's friction would end it.
    fn stop_turns(&mut self, cast: &mut Cast<'a, V>) {
        for touch in &self.touches {
            let Facet {
                own, other, near, ..
            } = self.facets[touch.facet];
            if near.velocity.dot(near.normal) > touch.rest_speed {
                continue;
            }
            let second = other.member();
            for (index, part) in [Some(own), second].into_iter().flatten() {
                let member = &cast.members[index];
                let is_twist = |spin: &Spin| {
                    member.engine.is_none() && spin.share_across(near.normal) <= TWIST
                };
                if !member.response.is_solid() || member.parts[part].spins().all(is_twist) {
                    continue;
                }
                for facet in &mut self.facets {
                    let second = facet.other.member();
                    for (piece, side) in facet.pieces.iter_mut().zip([Some(facet.own), second]) {
                        if let Some(turn) = side
                            .filter(|side| side.0 == index)
                            .and_then(|side| cast.part(side).turn.as_ref())
                        {
                            let map = turn.turn(self.time).map;
                            piece
                                .points
                                .iter_mut()
                                .for_each(|point| *point = map * *point);
                        }
                    }
                }
                cast.members[index].stop_turning();
            }
        }
    }
}

impl Touch {
    /// Whether it holds either side up, if the two rest on each other.
    pub fn is_support<V: PredictionVector>(&self, cast: &Cast<V>) -> bool {
        let normal = self.constraint.normal;
        let is_ground = |engine: EngineSolver| {
            engine.is_ground(normal) || (engine.is_ground(-normal) && self.members.1.is_some())
        };
        self.pressing > 0.0
            || self.walker.is_some()
            || cast.members[self.members.0].engine.is_some_and(is_ground)
    }

    /// The normal from a `member` to the other side, if that member is on either side.
    pub fn normal_from(&self, member: usize) -> Option<DVec3> {
        let normal = self.constraint.normal;
        (self.members.0 == member)
            .then_some(normal)
            .or((self.members.1 == Some(member)).then_some(-normal))
    }
}

/// The restitution and the friction of a contact between two `bodies`, of which the first belongs to `own`.
fn coefficients<'a, V: PredictionVector>(
    own: &Member<'a, V>,
    other: Option<&Member<'a, V>>,
    bodies: [BodyView<V>; 2],
) -> (f64, f64) {
    let members = || {
        [Some(own), other]
            .into_iter()
            .flatten()
            .filter(|member| member.response.is_solid())
    };
    let (restitution, friction) = match bodies.map(|body| body.store.surfaces.get(body.id)) {
        [Some(a), Some(b)] if members().all(|member| member.response.rigid_body.is_some()) => (
            a.restitution.combined(b.restitution),
            a.friction.combined(b.friction),
        ),
        _ => {
            let materials = || members().filter_map(|member| member.response.bounces);
            let count = materials().count().max(1) as f32;
            (
                materials().map(|it| it.restitution / count).sum(),
                materials().map(|it| it.friction / count).sum(),
            )
        }
    };
    (restitution.into(), friction.into())
}
