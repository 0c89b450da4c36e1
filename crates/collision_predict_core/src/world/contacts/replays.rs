//! Replays the few steps in which a physics engine resolves a bounce, since a small difference grows with every bounce.
//!
//! The steps give each member's state at the end of the bounce, and its next leg leads straight to that state. If anything else
//! strikes a member on that leg or just after it, the steps are replayed from the start with that contact too.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::island::{Cast, Facet, Island, Link, Onset, Player, Replay, Target, Touch};
use super::member::{Cover, Member, Phase};
use crate::geometry::PredictionVector;
use crate::motion::{EngineSolver, State};
use crate::solve::impulses::Mass;
use crate::solve::soft_steps::{Mover, SoftContact, SoftSteps};
use crate::solve::{CutShort, Shelter};
use crate::support::sort::sort_by_key;
use crate::world::store::Footing;

/// More contacts than this are a pile, where the order in which the engine takes them matters too.
const MOST_LINKS: usize = 8;
/// Two contacts of one pair lie in one plane if the cosine between their normals is above this, which is a milliradian.
const COPLANAR: f64 = 1.0 - 5e-7;

impl<V: PredictionVector> Member<'_, V> {
    /// Whether only an engine's constant forces and its contacts move it at this `time`.
    fn can_be_replayed(&self, time: f64) -> bool {
        self.is_active()
            && self.engine.is_some()
            && self.plan.is_none()
            && self.rebounds.is_empty()
            && self.response.max_slope.is_none()
            && self.response.deceleration == 0.0
            && self
                .response
                .rigid_body
                .is_none_or(|body| body.tether.is_none())
            && self.course.burns.is_none()
            && !self.course.is_attracted
            && self.journey.arrival.stopped_turning != Some(time)
    }

    /// Its acceleration at this `velocity` if it touches nothing.
    fn free_acceleration(&self, velocity: DVec3) -> DVec3 {
        self.forces.acceleration - velocity * self.forces.drag
    }
}

impl<'a, V: PredictionVector> Island<'a, V> {
    /// Replays the island's bounces, and returns `false` if it has none that can be. `places` gives each member's place in the island.
    pub fn replay(
        &mut self,
        cast: &mut Cast<'a, V>,
        places: &[Option<usize>],
    ) -> Result<bool, CutShort> {
        let members = || self.members.iter().map(|&index| &cast.members[index]);
        let Some(engine) = cast.members[self.members[0]].engine else {
            return Ok(false);
        };
        let is_struck = |touch: &Touch| touch.onset != Onset::Resting;
        // A contact may close faster at the start of a step than now, if it is found a step late or its normal turns.
        let may_rebound = |touch: &Touch| {
            2.0 * touch.speed + f64::from(engine.step) * touch.pressing
                > engine.least_rebound.into()
                && touch.restitution * touch.speed > touch.pressing * engine.substep() / 2.0
        };
        let mut earlier: SmallVec<[usize; 2]> = self
            .members
            .iter()
            .filter_map(|&it| cast.replay_of(it, self.time))
            .collect();
        let is_needed = match earlier.is_empty() {
            true => self
                .touches
                .iter()
                .any(|it| is_struck(it) && may_rebound(it)),
            false => self.touches.iter().any(is_struck),
        };
        if !(is_needed
            && self.touches.iter().all(|it| it.is_steady)
            && members().all(|it| it.can_be_replayed(self.time)))
        {
            return Ok(false);
        }
        earlier.sort_unstable();
        earlier.dedup();

        let mut replay = self.joined(cast, &earlier, engine)?;
        let old_links: usize = earlier.iter().map(|&it| cast.replays[it].links.len()).sum();
        if !(old_links + 1..=MOST_LINKS).contains(&replay.links.len()) {
            return Ok(false);
        }
        let (time, mut steps) = (self.time, self.rewound(cast, &replay, places, engine));
        let parted = steps.until_parted(|index, shift| {
            let Facet {
                own, other, pieces, ..
            } = &replay.links[index].facet;
            let near = cast.meet(*own, *other, [time; 2], |meeting| {
                meeting.measure_shifted(pieces, shift)
            })?;
            Ok((near.gap, near.normal))
        })?;
        let Some(wait) = parted else {
            // A body that has passed the end of a piece may bounce off the next one instead.
            if steps.has_seen_all() {
                self.touches
                    .iter_mut()
                    .for_each(|touch| touch.restitution = 0.0);
            }
            return Ok(false);
        };

        // A leg that was much shorter than a substep would have to be very fast.
        let wait = wait.max(engine.substep() - steps.clock);
        replay.span[1] = time + steps.clock + wait;
        for (place, player) in replay.players.iter_mut().enumerate() {
            let (member, Mass { velocity, spin, .. }) =
                (&mut cast.members[player.member], steps.masses[place]);
            let is_held = steps.is_held(place);
            let acceleration = if is_held {
                DVec3::ZERO
            } else {
                member.free_acceleration(velocity)
            };
            let velocity = velocity + acceleration * (engine.substep() / 2.0);
            let shift = steps.movers[place].shift + (velocity + acceleration * (wait / 2.0)) * wait;
            player.outcome = (
                State::new(member.position + shift, velocity + acceleration * wait),
                spin,
            );
            member.replay = Some(cast.replays.len());
            if !is_held {
                member.supports.clear();
            }
        }
        self.replay = Some(cast.replays.len());
        cast.replays.push(replay);
        Ok(true)
    }

    /// One replay of all the `earlier` ones and of the island's touches. Its players are in the order of the island's members.
    fn joined(
        &mut self,
        cast: &Cast<'a, V>,
        earlier: &[usize],
        engine: EngineSolver,
    ) -> Result<Replay<'a, V>, CutShort> {
        let (time, step, earlier) = (self.time, f64::from(engine.step), || {
            earlier.iter().map(|&it| &cast.replays[it])
        });
        let player = |(place, &member): (usize, &usize)| {
            let old = earlier()
                .flat_map(|it| &it.players)
                .find(|it| it.member == member);
            old.copied().unwrap_or_else(|| self.player(cast, place))
        };
        let mut replay = Replay {
            span: [earlier().map(|it| it.span[0]).fold(time, f64::min), time],
            players: self.members.iter().enumerate().map(player).collect(),
            links: Vec::with_capacity(self.touches.len()),
            is_over: false,
        };
        let mut under_way = SmallVec::<[bool; MOST_LINKS]>::new();
        for (old, link) in earlier().flat_map(|old| old.links.iter().map(move |link| (old, link))) {
            let (
                mut link,
                Facet {
                    own, other, pieces, ..
                },
            ) = (link.clone(), &link.facet);
            link.facet.near = cast.meet(*own, *other, [time; 2], |meeting| {
                meeting.measure(pieces, time)
            })?;
            replay.links.push(link);
            under_way.push(!old.is_over);
        }
        let last_step = engine.step_start(time);
        for touch in &mut self.touches {
            let facet = &self.facets[touch.facet];
            let is_same = |Link { facet: old, .. }: &Link<'a, V>| {
                let ids = [cast.part(old.own).body.id, cast.body(old.other).id];
                [(0, 1.0), (1, -1.0)].into_iter().any(|(side, sign)| {
                    let has_same_pieces =
                        || (0..2).all(|it| old.pieces[it].points == facet.pieces[it ^ side].points);
                    ids == [touch.ids[side], touch.ids[1 - side]]
                        && (old.near.normal.dot(facet.near.normal) * sign > COPLANAR
                            || has_same_pieces())
                })
            };
            if let Some(old) = replay.links[..under_way.len()].iter().position(is_same) {
                if under_way[old] {
                    (touch.onset, touch.speed) = (Onset::Resting, 0.0);
                }
                continue;
            }
            // An engine looks one substep past the end of a step. It also takes a round surface to be flat, and so nearer than it is.
            let is_early = time - last_step < engine.substep()
                || (facet.pieces[1].radius > 0.0 && engine.look_ahead > 0.0);
            replay.span[0] = replay.span[0]
                .min(last_step - step * f64::from(is_early))
                .max(0.0);
            let load =
                touch.pressing * engine.substep() / touch.constraint.inverse_mass(&self.masses);
            replay.links.push(Link {
                facet: facet.clone(),
                constraint: touch.constraint.reindexed(|place| self.members[place]),
                restitution: touch.restitution,
                load: if touch.speed.abs() <= touch.rest_speed && load.is_finite() {
                    load
                } else {
                    0.0
                },
            });
        }
        // Both engines take the contacts between two dynamic bodies first.
        sort_by_key(&mut replay.links, |link| link.constraint.second.is_none());
        Ok(replay)
    }

    /// The member at this `place`, as it joins a replay.
    fn player(&self, cast: &Cast<'a, V>, place: usize) -> Player {
        let (index, mass) = (self.members[place], self.masses[place]);
        let member = &cast.members[index];
        let (free, rests) = (member.free_acceleration(mass.velocity), |it: &Touch| {
            it.pressing > 0.0 && it.speed.abs() <= it.rest_speed && it.normal_from(index).is_some()
        });
        let (acceleration, angular_acceleration) = if !member.supports.is_empty() {
            // In a jam a leg lasts for a moment under a vast force, which says nothing of the steps before.
            let most = 2.0 * free.length();
            (
                member.last_acceleration().clamp_length_max(most),
                member
                    .twirl
                    .acceleration
                    .clamp_length_max(4.0 * most / member.thickness),
            )
        } else if member.last_acceleration() == DVec3::ZERO && self.touches.iter().any(rests) {
            (DVec3::ZERO, DVec3::ZERO)
        } else {
            (free, -mass.spin * member.twirl.drag)
        };
        Player {
            member: index,
            time: self.time,
            position: member.position,
            mass,
            acceleration,
            angular_acceleration,
            outcome: (State::new(member.position, mass.velocity), mass.spin),
        }
    }

    /// The members of a `replay` and their contacts, as the engine has them at the start of its first step.
    fn rewound(
        &self,
        cast: &Cast<'a, V>,
        replay: &Replay<'a, V>,
        places: &[Option<usize>],
        engine: EngineSolver,
    ) -> SoftSteps {
        let contact = |link: &Link<'a, V>| {
            SoftContact::new(
                link.constraint
                    .reindexed(|member| places[member].unwrap_or(0)),
                link.restitution,
                link.load,
            )
        };
        let mut steps = SoftSteps {
            engine,
            masses: SmallVec::new(),
            movers: SmallVec::new(),
            contacts: replay.links.iter().map(contact).collect(),
            clock: replay.span[0] - self.time,
        };
        for player in &replay.players {
            let (member, mass, back) = (
                &cast.members[player.member],
                player.mass,
                player.time - replay.span[0],
            );
            // The engine's own velocity lags that of the curve through its steps.
            steps.masses.push(Mass {
                velocity: mass.velocity - player.acceleration * (back + engine.substep() / 2.0),
                spin: mass.spin - player.angular_acceleration * back,
                ..mass
            });
            steps.movers.push(Mover {
                pull: member.forces.acceleration,
                drags: [member.forces.drag, member.twirl.drag],
                thickness: member.thickness,
                shift: player.position - member.position
                    + (player.acceleration * (back / 2.0) - mass.velocity) * back,
                ..Mover::default()
            });
        }
        steps
    }

    /// Ends the replays that are under way, and gives their members at once the velocities that they would have ended with. Returns
    /// whether there were any.
    pub fn interrupt_replays(&mut self, cast: &mut Cast<'a, V>, places: &[Option<usize>]) -> bool {
        let (mut was_under_way, is_struck) = (
            false,
            self.touches
                .iter()
                .any(|touch| touch.onset != Onset::Resting),
        );
        for &index in &self.members {
            let Some(replay) = cast.members[index].replay.map(|it| &mut cast.replays[it]) else {
                continue;
            };
            if !core::mem::replace(&mut replay.is_over, true) {
                was_under_way = true;
                for player in replay
                    .players
                    .iter()
                    .filter(|it| cast.members[it.member].is_active())
                {
                    if let Some(mass) = places[player.member].map(|place| &mut self.masses[place]) {
                        (mass.velocity, mass.spin) = (player.outcome.0.velocity, player.outcome.1);
                    }
                }
            }
            if was_under_way || is_struck {
                cast.members[index].replay = None;
            }
        }
        was_under_way
    }

    /// Gives each active member the leg that leads to its outcome in the replay with this `index`.
    pub fn set_out_for_outcomes(&self, cast: &mut Cast<'a, V>, index: usize) {
        let (time, end) = (self.time, cast.replays[index].span[1]);
        for (place, &own) in self.members.iter().enumerate() {
            if !cast.members[own].is_active() {
                continue;
            }
            let replay = &cast.replays[index];
            let cover = |Link {
                             facet, constraint, ..
                         }: &Link<'a, V>| {
                let (other, sign) = match facet.other {
                    _ if facet.own.0 == own => (cast.body(facet.other).id, 1.0),
                    Target::Member(member, ..) if member == own => {
                        (cast.part(facet.own).body.id, -1.0)
                    }
                    _ => return None,
                };
                Some(Cover {
                    shelter: Shelter {
                        normal: facet.near.normal * sign,
                        gap: facet.near.gap,
                        until: end,
                    },
                    other,
                    velocity: constraint.second.is_none().then_some(constraint.surface),
                })
            };
            let lasting = self
                .touches
                .iter()
                .filter(|it| it.onset == Onset::Resting && it.normal_from(own).is_some());
            let contacts = lasting
                .map(|touch| self.lasting_contact(cast, touch, own))
                .collect();
            let (covers, (goal, spin)) = (
                replay.links.iter().filter_map(cover).collect(),
                replay.players[place].outcome,
            );

            let (until, seconds) = (cast.until(), end - time);
            let member = &mut cast.members[own];
            let acceleration = if member.supports.is_empty() {
                member.forces.acceleration
            } else {
                DVec3::ZERO
            };
            member.mass.velocity =
                (goal.position - member.position) / seconds - acceleration * (seconds / 2.0);
            member.mass.spin = spin;
            member.set_out(acceleration);
            (member.covers, member.leg_end, member.phase) = (covers, end.min(until), Phase::Moving);
            if member.may_be_kept() {
                let twirl = (member.lever > 0.0).then_some(member.twirl);
                member.journey.footings.push(Footing {
                    time,
                    twirl,
                    contacts,
                });
            }
        }
    }
}
