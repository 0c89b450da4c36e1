//! The queue of events, and the last stage of each: the search for the next contact of every new leg.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::island::{Cast, Island, Target};
use super::member::{Member, Phase};
use super::neighbours::FEW;
use super::touches::{Interruption, Scratch};
use crate::geometry::{PredictionVector, WideVector};
use crate::index::SlotPair;
use crate::motion::{Path, Relative};
use crate::shape::Aabb;
use crate::solve::{CutShort, Shelter};
use crate::support::sampling::{median, stride};
use crate::world::store::BodyView;

/// The members look for each other in slices of time. A slice lasts between these two numbers of seconds, and is longer if the members
/// are slow. It is longer still if there would be more slices than the most.
const SLICES: [f64; 2] = [0.3, 1.25];
const MOST_SLICES: f64 = 32.0;
/// A leg is swept for this many seconds at first, and then for twice as long each time. Most legs end early.
const FIRST_SWEEP: f64 = 1.0;
/// Each event costs each of its members this much work for every member of the island. So a pile runs out of work in a few events.
const WORK_PER_EVENT: usize = 48;
/// An island of this many members is a pile.
const PILE: usize = 3;
/// An event of a pile costs the square of its size. All the piles of a simulation share this much, plus some for each member. The
/// first is some hundreds of events of ten balls, and the second lets each member of a large world be in one small pile.
const PILE_WORK: [usize; 2] = [30_000, 4];
/// Characters that a game pushes against each other have an event on every step of their engine, and three or more are a *crush*. Its event costs
/// the cube of their number, out of this much. That lasts three characters for over a second. Once it is spent, no shoving is followed at all.
const CRUSH_WORK: usize = 2_000;
/// Pieces that touch meet again when they have sunk by this share of the tolerance.
const SINKAGE: f64 = 0.25;

/// The bits of its time, the member and its version, and the same of the member that it meets. Times are never negative, so their
/// bits sort as they do.
type Event = (u64, [u32; 2], Option<[u32; 2]>);

/// A body that is followed or dormant, and that must become a member for the result to hold from some time on.
#[derive(Clone, Copy)]
pub(super) struct Wake {
    pub slot: u32,
    pub time: f64,
    /// The slot of a body of the member that came upon it, unless that member is a probe.
    pub by: Option<u32>,
}

pub(super) struct Simulation<'a, V: PredictionVector> {
    pub cast: Cast<'a, V>,
    island: Island<'a, V>,
    scratch: Scratch<'a, V>,
    events: BinaryHeap<Reverse<Event>>,
    /// The start and the end of the present slice.
    slice: [f64; 2],
    /// The pairs that came near each other and that the solvers must test, and how many may be listed.
    pub pairs: Vec<SlotPair>,
    pub woken: Vec<Wake>,
    most_pairs: usize,
    max_contacts: usize,
    pile_work: usize,
    crush_work: usize,
}

impl<'a, V: PredictionVector> Simulation<'a, V> {
    /// If it `wakes`, a member is cut short when it touches a followed or dormant body that is not a member.
    pub fn new(cast: Cast<'a, V>, wakes: bool, [max_contacts, most_pairs]: [usize; 2]) -> Self {
        let start = |(index, member): (usize, &Member<V>)| {
            Reverse((member.start.to_bits(), [index as u32, 0], None))
        };
        Self {
            island: Island::default(),
            scratch: Scratch {
                immovables: Vec::new(),
                indices: Vec::new(),
                slides: Default::default(),
                places: vec![None; cast.members.len()],
                wakes,
            },
            events: cast.members.iter().enumerate().map(start).collect(),
            slice: [0.0; 2],
            woken: Vec::new(),
            pairs: Vec::new(),
            most_pairs,
            max_contacts,
            pile_work: PILE_WORK[0] + PILE_WORK[1] * cast.members.len(),
            crush_work: CRUSH_WORK,
            cast,
        }
    }

    /// Follows the members to the end.
    pub fn run(&mut self) {
        let until = self.cast.until();
        loop {
            self.begin_slice();
            while let Some(&Reverse((bits, own, other))) = self
                .events
                .peek()
                .filter(|event| f64::from_bits(event.0.0) <= self.slice[1])
            {
                self.events.pop();
                let is_due = |[member, version]: [u32; 2]| {
                    self.cast.members[member as usize].version == version
                };
                if is_due(own) && other.is_none_or(is_due) {
                    match self.carry_out(own[0] as usize, f64::from_bits(bits)) {
                        Ok(()) => {}
                        Err(Interruption::Woke(slot)) => {
                            let by = self.cast.members[own[0] as usize]
                                .parts
                                .first()
                                .and_then(|part| part.slot);
                            self.woken.push(Wake {
                                slot,
                                time: f64::from_bits(bits),
                                by,
                            });
                            self.cut_island_short();
                        }
                        Err(Interruption::CutShort) => self.cut_island_short(),
                    }
                }
            }
            if self.slice[1] >= until {
                return;
            }
        }
    }

    /// The seconds in which the usual member goes twice its own width, relative to the others, from some `time` on.
    fn usual_crossing(&self, time: f64) -> f64 {
        let (members, frame) = (
            &self.cast.members,
            self.cast.frame.state(time).velocity.to_3d(),
        );
        let sample = members.iter().step_by(stride(members.len()));
        f64::from(median(sample.map(|member| {
            (member.state(time).velocity.distance(frame) / (4.0 * member.reach)) as f32
        })))
        .recip()
    }

    fn begin_slice(&mut self) {
        let (count, from, until) = (self.cast.members.len(), self.slice[1], self.cast.until());
        self.slice = [from, until];
        if count > FEW {
            self.cast.frame = self.usual_path(from);
            let seconds = self
                .usual_crossing(from)
                .clamp(SLICES[0], SLICES[1])
                .max(until / MOST_SLICES);
            self.slice[1] = until.min(from + seconds);
        }
        if count > 1 {
            self.cast
                .neighbours
                .reset((0..count).map(|member| self.aabb(member)).collect());
            (0..count)
                .filter(|_| from > 0.0)
                .for_each(|member| self.seek_members(member, member));
        }
    }

    /// A path with the median velocity and the median acceleration that the members have at some `time`.
    fn usual_path(&self, time: f64) -> Path<V::Wide> {
        let members = &self.cast.members;
        let usual = |of: &dyn Fn(&Member<V>) -> DVec3| {
            let sample = || members.iter().step_by(stride(members.len()));
            let usual = DVec3::from(
                [0, 1, 2].map(|axis| median(sample().map(|member| of(member)[axis] as f32)).into()),
            );
            if usual.is_finite() {
                usual
            } else {
                DVec3::ZERO
            }
        };
        let is_flying = |member: &Member<V>| {
            member.is_active() && !member.is_asleep && member.supports.is_empty()
        };
        let acceleration = usual(&|member| {
            if is_flying(member) {
                member.forces.acceleration
            } else {
                DVec3::ZERO
            }
        });
        let velocity = usual(&|member| member.state(time).velocity) - acceleration * time;
        Path::accelerating(V::Wide::from_3d(velocity), V::Wide::from_3d(acceleration))
    }

    /// The box of a member's leg in the frame of the neighbours, within the present slice.
    fn aabb(&self, index: usize) -> Aabb {
        let member = &self.cast.members[index];
        let end = if member.phase == Phase::Starting {
            self.slice[1]
        } else {
            member.leg_end.min(self.slice[1])
        };
        let from = member.time.max(self.slice[0]);
        if member.phase == Phase::Gone || from > end {
            return Aabb::EMPTY;
        }
        let (origin, path) = member.origin();
        let chord = Relative::new(&self.cast.frame, &path, origin).chord(from, end);
        Aabb::around(
            [chord.from.to_3d(), chord.to.to_3d()],
            chord.pad + member.reach + 4.0 * member.tolerance.seam,
        )
    }

    /// Carries out the event of a `member` at some `time`.
    fn carry_out(&mut self, member: usize, time: f64) -> Result<(), Interruption> {
        if self.cast.members[member].is_asleep && self.cast.members[member].phase == Phase::Starting
        {
            return self.lay_to_rest(member);
        }
        let (cast, island) = (&mut self.cast, &mut self.island);
        let settings = &cast.stage.scene.bodies.settings;
        island.gather(cast, &mut self.scratch, member, time)?;
        // Every member gets its first event, so that the mover holds no pile still for good.
        let size = island.members.len();
        if cast.members[member].phase != Phase::Starting {
            // A member that has been cut short is not really where it was left, so nothing is known after a contact with it.
            let is_known = island
                .members
                .iter()
                .all(|&index| cast.members[index].phase != Phase::CutShort)
                || settings.is_moving;
            let strains = |&&index: &&usize| {
                cast.members[index]
                    .driving
                    .is_some_and(|it| it.is_straining)
            };
            let shoving = island.members.iter().filter(strains).count();
            if shoving >= PILE {
                self.crush_work = self.crush_work.saturating_sub(shoving.saturating_pow(3));
            }
            let cost = if size >= PILE { size * size } else { 0 };
            self.pile_work = self
                .pile_work
                .checked_sub(cost)
                .filter(|_| is_known && (shoving < 2 || self.crush_work > 0))
                .ok_or(CutShort)?;
        }
        let counts: SmallVec<[usize; 4]> = island
            .members
            .iter()
            .map(|&index| cast.members[index].journey.impacts.len())
            .collect();
        let elapsed: SmallVec<[f64; 4]> = island
            .members
            .iter()
            .map(|&index| time - cast.members[index].leg_start)
            .collect();
        let is_free = island.resolve_impacts(cast, &self.scratch.places, &elapsed)?;

        for (place, &index) in island.members.iter().enumerate() {
            let member = &mut cast.members[index];
            if !member.is_active() {
                continue;
            }
            let (arriving, new) = (member.mass, &member.journey.impacts[counts[place]..]);
            let stops = |id| {
                member
                    .parts
                    .iter()
                    .any(|part| part.body.id == id && part.body.rules().stops_at_impact)
            };
            let has_stopped = new.iter().any(|contact| stops(contact.ids[0]));
            let has_expired =
                !member.parts.is_empty() && member.parts.iter().all(|part| part.lifetime() <= time);
            let work = member
                .work
                .get()
                .checked_sub(WORK_PER_EVENT * island.members.len());
            member.work.set(work.unwrap_or(0));
            (member.mass, member.leg_start, member.last_leg) =
                (island.masses[place], time, elapsed[place]);
            member.version += 1;
            let is_finite = V::narrow(V::Wide::from_3d(member.mass.velocity)).all_finite();
            if has_stopped || has_expired {
                member.halt(Phase::Gone, &cast.field);
            } else if member.journey.impacts.len() > member.most_contacts(self.max_contacts)
                || !is_free
                || (work.is_none() && member.phase != Phase::Starting)
                || !is_finite
            {
                // A craft that is crushed goes on as it was, so that it can leave when it is freed.
                if !(is_free && is_finite) {
                    member.mass.velocity = arriving.velocity;
                }
                member.halt(Phase::CutShort, &cast.field);
            }
            island.masses[place] = member.mass;
        }
        if time >= cast.until() {
            return Ok(());
        }
        // A member that is gone holds nothing up, and one that has been cut short may now be in the way.
        let is_gone = |member: usize| cast.members[member].phase == Phase::Gone;
        for touch in island
            .touches
            .iter_mut()
            .filter(|touch| is_gone(touch.members.0) || touch.members.1.is_some_and(is_gone))
        {
            (touch.rest_speed, touch.walker) = (f64::NEG_INFINITY, None);
        }
        match island.replay {
            Some(replay) => island.set_out_for_outcomes(cast, replay),
            None => island.choose_legs(cast, &mut self.scratch.slides)?,
        }
        for place in 0..self.island.members.len() {
            let member = self.island.members[place];
            if self.cast.members[member].is_active() {
                self.seek_immovables(member)?;
            }
        }
        self.place_island();
        Ok(())
    }

    /// Starts a member that is asleep, without looking at what it lies on. So a heap costs little until it is disturbed.
    fn lay_to_rest(&mut self, index: usize) -> Result<(), Interruption> {
        self.island.clear(&mut self.scratch);
        self.island.members.push(index);
        let until = self.cast.until();
        let member = &mut self.cast.members[index];
        (member.phase, member.leg_end, member.mass.velocity) = (Phase::Moving, until, DVec3::ZERO);
        member.update_tolerance();
        member.set_out(DVec3::ZERO);
        self.seek_immovables(index)?;
        self.place_island();
        Ok(())
    }

    fn cut_island_short(&mut self) {
        for &index in &self.island.members {
            let member = &mut self.cast.members[index];
            if member.is_active() {
                member.halt(Phase::CutShort, &self.cast.field);
            }
        }
        self.place_island();
    }

    /// Gives the members of the island their new boxes, and searches for their contacts with all the members.
    fn place_island(&mut self) {
        if self.cast.members.len() == 1 {
            return;
        }
        for place in 0..self.island.members.len() {
            let member = self.island.members[place];
            self.cast.neighbours.insert(member, self.aabb(member));
        }
        for place in 0..self.island.members.len() {
            self.seek_members(self.island.members[place], usize::MAX);
        }
    }

    /// The planes of a member's touches that shelter it from a `body`, whose `velocity` is given if that is steady.
    fn shelters(
        &self,
        member: usize,
        body: BodyView<V>,
        velocity: impl Fn() -> Option<DVec3>,
    ) -> SmallVec<[Shelter; 2]> {
        let covers = self.cast.members[member].covers.iter();
        covers
            .filter(|cover| {
                cover.other == body.id || (cover.velocity.is_some() && cover.velocity == velocity())
            })
            .map(|cover| cover.shelter)
            .collect()
    }

    /// The first contact of a part with `other` within a `span`, if the legs of both began by the time `from`.
    fn next_contact(
        &self,
        own: (usize, usize),
        other: Target<'a, V>,
        from: f64,
        span: [f64; 2],
        shelters: &[Shelter],
    ) -> Result<Option<f64>, CutShort> {
        let tolerance = self.cast.tolerance(own.0, other);
        // A plan may be laid along a surface, and then sinks into it by as much as rounding allows.
        let sinkage = if self.cast.members[own.0].plan.is_some() {
            tolerance.seam
        } else {
            SINKAGE * tolerance.touch
        };
        let mut first = None;
        for image in self.cast.images(own, other, span)? {
            let span = [span[0], first.unwrap_or(span[1])];
            let found = self.cast.meet(own, image, [from, span[1]], |meeting| {
                meeting.next_contact(
                    span,
                    (tolerance, sinkage),
                    shelters,
                    self.cast.one_way(own, image, span[0]),
                )
            })?;
            first = found.map(|(time, _)| time).or(first);
        }
        Ok(first)
    }

    /// Lists a pair for the solvers, unless its contacts here are all that can come of it.
    fn offer(&mut self, [own, other]: [(BodyView<V>, Option<u32>); 2], is_solid: bool) {
        if let (Some(a), Some(b)) = (own.1, other.1)
            && self.pairs.len() < self.most_pairs
            && (!is_solid || own.0.has_margin() || other.0.has_margin())
            && !self.pairs.iter().rev().take(8).any(|&pair| pair == [a, b])
        {
            self.pairs.push([a, b]);
        }
    }

    /// Ends a member's leg at its first contact with an immovable body, and schedules its next event.
    fn seek_immovables(&mut self, index: usize) -> Result<(), CutShort> {
        let (member, until) = (&self.cast.members[index], self.cast.until());
        let (time, slack) = (member.time, 4.0 * member.tolerance.seam);
        let deadlines = member
            .parts
            .iter()
            .map(|part| part.lifetime())
            .chain(member.rebounds.iter().map(|rebound| rebound.time));
        let mut end = deadlines
            .filter(|&deadline| deadline > time)
            .fold(member.leg_end, f64::min);
        // A craft that is being moved must end its step exactly on what it rests on.
        let mut has_event = end < until
            || (self.cast.stage.scene.bodies.settings.is_moving && !member.supports.is_empty());
        let (mut from, mut immovables) = (time, core::mem::take(&mut self.scratch.immovables));
        while from < end {
            let stop = end.min(from + (from - time).max(FIRST_SWEEP));
            for own in (0..self.cast.members[index].parts.len()).map(|part| (index, part)) {
                let (body, slot) = (self.cast.part(own).body, self.cast.part(own).slot);
                self.cast.immovables_near(
                    own,
                    [from, stop.min(end)],
                    slack,
                    &mut immovables,
                    &mut self.scratch.indices,
                );
                for &(other, their_slot) in immovables
                    .iter()
                    .filter(|_| body.lasts_until(f32::INFINITY) > time as f32)
                {
                    let is_solid = self.cast.turns(body, other)
                        && !self.cast.members[index]
                            .journey
                            .buried_in
                            .contains(&other.id);
                    self.offer([(body, slot), (other, their_slot)], is_solid);
                    // A lever, or a body that only brakes, does not feel the crafts that it knocks. So it wakes all that come near.
                    if self.scratch.wakes
                        && !is_solid
                        && (slot.is_some() || body.is_lever())
                        && !self.cast.turns(body, other)
                        && self.cast.turns(other, body)
                    {
                        self.woken.extend(their_slot.map(|theirs| Wake {
                            slot: theirs,
                            time: from,
                            by: slot,
                        }));
                    }
                    let is_still = || !other.is_bent() && other.ball.velocity == V::default();
                    if !is_solid || (self.cast.members[index].is_asleep && is_still()) {
                        continue;
                    }
                    self.cast.members[index].journey.depends_on_stops |= other.stops_at_impact();
                    let path = self.cast.path_of(other);
                    let span = [
                        from.max(path.start),
                        self.cast
                            .lasts_until(other, stop.min(end).min(path.known_until())),
                    ];
                    let shelters =
                        self.shelters(index, other, || self.cast.steadiness(other, time).0);
                    if span[0] < span[1]
                        && let Some(contact) = self.next_contact(
                            own,
                            Target::Immovable(other, V::Wide::default()),
                            time.max(path.start),
                            span,
                            &shelters,
                        )?
                    {
                        (end, has_event) = (contact, true);
                    }
                }
            }
            from = stop;
        }
        self.scratch.immovables = immovables;
        let member = &mut self.cast.members[index];
        member.leg_end = end;
        if has_event {
            self.events.push(Reverse((
                end.to_bits(),
                [index as u32, member.version],
                None,
            )));
        }
        Ok(())
    }

    /// Schedules the next contact of a member with each other member that is near in this slice, and whose index is below `below`.
    fn seek_members(&mut self, index: usize, below: usize) {
        let mut near = core::mem::take(&mut self.scratch.indices);
        self.cast
            .neighbours
            .query(self.cast.neighbours.aabb(index), &mut near);
        for other in near
            .iter()
            .map(|&other| other as usize)
            .filter(|&other| other != index && other < below)
        {
            // Both members of a pair in the island come here, and the pair is always taken in the same order.
            if below == usize::MAX && other < index && self.scratch.places[other].is_some() {
                continue;
            }
            let pair = if self.cast.members[index.min(other)].is_active() {
                [index.min(other), index.max(other)]
            } else {
                [index.max(other), index.min(other)]
            };
            let [a, b] = pair.map(|member| &self.cast.members[member]);
            let (span, are_together) = (
                [
                    a.time.max(b.time),
                    a.leg_end.min(b.leg_end).min(self.cast.until()),
                ],
                a.time == b.time,
            );
            let (versions, counts) = (
                [[pair[0] as u32, a.version], [pair[1] as u32, b.version]],
                [a.parts.len(), b.parts.len()],
            );
            let is_moving = a.is_active()
                && !(a.is_asleep && b.is_asleep)
                && b.phase != Phase::Starting
                && a.phase != Phase::Starting
                && span[0] < span[1];
            for (ours, theirs) in (0..counts[0]).flat_map(|ours| {
                (0..counts[1]).map(move |theirs| ((pair[0], ours), (pair[1], theirs)))
            }) {
                let [own, other] = [ours, theirs]
                    .map(|part| (self.cast.part(part).body, self.cast.part(part).slot));
                let is_solid = (self.cast.turns(own.0, other.0) || self.cast.turns(other.0, own.0))
                    && !self.cast.members[pair[0]]
                        .journey
                        .buried_in
                        .contains(&other.0.id);
                self.offer([own, other], is_solid);
                for (member, theirs) in [(pair[0], other.0), (pair[1], own.0)] {
                    self.cast.members[member].journey.depends_on_stops |=
                        is_solid && theirs.stops_at_impact();
                }
                if !(is_solid && is_moving)
                    || self
                        .cast
                        .part(ours)
                        .lifetime()
                        .min(self.cast.part(theirs).lifetime())
                        <= span[0]
                {
                    continue;
                }
                let is_sheltered = are_together || !self.cast.members[pair[1]].is_active();
                let shelters = if is_sheltered {
                    self.shelters(pair[0], other.0, || None)
                } else {
                    SmallVec::new()
                };
                // If the work runs out, the member's next event cuts it short.
                let contact = self
                    .next_contact(
                        ours,
                        Target::Member(theirs.0, theirs.1, V::Wide::default()),
                        span[0],
                        span,
                        &shelters,
                    )
                    .unwrap_or(Some(span[0]));
                if let Some(time) = contact {
                    self.events.push(Reverse((
                        time.max(self.slice[0]).to_bits(),
                        versions[0],
                        Some(versions[1]),
                    )));
                }
            }
        }
        self.scratch.indices = near;
    }
}
