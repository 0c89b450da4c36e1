//! Chooses a velocity for every craft of a group, on as many threads as are worthwhile.

use fearless_simd::prelude::*;

use super::agent::Agent;
use super::braking::keep_room_to_stop;
use super::compromise::{Compromise, WishRow};
use super::demands::{Demands, Hindrance, ObstacleBuffers};
use super::giving_way::give_way;
use super::jams;
use super::lanes::{LANES, set_lanes};
use super::members::{Craft, Member};
use super::neighbours::{KdTree, NeighbourLists};

use super::obstacles::stay_off;
use super::places::Places;
use super::profile::{Profile, ProfileLanes};
use super::progress::{Progress, SteeringStatus, Way};
use super::push::Push;
use super::pushes::Pushes;
use super::request::{Choice, Request};
use super::setting::Setting;
use super::settling::{Packs, is_near_goal};
use crate::geometry::{PredictionVector, WideVector, Wrap};
use crate::support::id::Id;
use crate::support::parallel::{Workers, distribute, with_simd};
use crate::world::store::{BodyStore, OrderKey};

/// How many neighbours a craft heeds in 2D and in 3D: about as many as can touch it at once.
const NEIGHBOURS: [usize; 2] = [6, 10];
/// Steering one craft takes about as long as this many bodies take in the broad phase.
const WORK_PER_CRAFT: usize = 4;
/// A thread takes this many leaves of the k-d tree at a time.
const LEAVES_PER_JOB: usize = 16;

/// Each craft's sort key and its index, in an order that is the same on every peer.
#[derive(Default)]
pub(super) struct Ranking(Vec<((OrderKey, u32), u32)>);

impl Ranking {
    pub fn indices(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.iter().map(|&(_, index)| index as usize)
    }
}

/// The crafts that give way to each other on one tick. `V` is the vector of the space or the plane that they move in. Only its
/// buffers outlast that tick.
#[derive(Default)]
pub(super) struct Group<V: PredictionVector> {
    pub crafts: Vec<Craft<V::Wide>>,
    /// Their progress, in the same order.
    pub progress: Vec<Progress>,
    pub ranking: Ranking,
    /// Whether each craft is far from any goal, and has not stalled. Most of the care for goals and jams passes it by.
    is_cruising: Vec<bool>,
    /// The crafts' profiles, in the order of the ranking.
    profiles: Vec<Profile>,
    pub tree: KdTree,
    packs: Packs,

    scratches: Vec<Scratch<V::Wide>>,
    /// The choices, in the order of the tree's profiles.
    found: Vec<(Choice<V>, Hindrance)>,
    /// The same choices, in the order of `crafts`, and how many of them have been taken.
    pub choices: Vec<Choice<V>>,
    taken: usize,
    hindrances: Vec<Hindrance>,
    /// Whether any two crafts may not matter to each other for ever.
    has_exceptions: bool,
    needs_places: bool,
    pushes: Pushes,
}

/// One thread's scratch buffers.
#[derive(Default)]
struct Scratch<W> {
    neighbours: NeighbourLists,
    demands: [Demands<W>; LANES],
    rows: Vec<WishRow>,
    obstacles: ObstacleBuffers<W>,
    /// The pushes that it has found, each with the rank of its craft.
    pushes: Vec<(u32, Push)>,
}

impl<V: PredictionVector> Group<V> {
    /// Empties the group for a new tick. If it has shrunk a lot, its memory is freed too.
    pub fn clear(&mut self) {
        if self.crafts.capacity() > 1024 + 4 * self.crafts.len() {
            *self = Self::default();
        }
        self.crafts.clear();
        self.is_cruising.clear();
        (self.has_exceptions, self.needs_places, self.taken) = Default::default();
    }

    /// Adds a craft that has made a `request`, and takes its `progress`.
    #[inline]
    pub fn add(
        &mut self,
        (mut member, mut agent): (Member, Agent<V::Wide>),
        request: &Request<impl PredictionVector>,
        progress: &mut Progress,
        tick: f64,
    ) {
        progress.begin(request.goal(), &agent, tick as f32);
        agent.finds_way = V::AXES == 2 && progress.goal.is_some();
        let is_standing = || match progress.goal {
            Some(_) => {
                progress.is_there()
                    || (progress.status == SteeringStatus::Blocked
                        && progress.way == Way::None(None))
            }
            None => agent.distance_left == 0.0,
        };
        if request.holds_ground && is_standing() {
            member.hold();
        }
        self.has_exceptions |= member.ignores_or_expires || member.heights != Member::ANY_HEIGHT;

        self.needs_places |= Places::are_needed_by(&member, &agent);
        self.is_cruising.push(
            !(progress.is_hindered(&agent) || progress.is_there() || is_near_goal(&member, &agent)),
        );
        // The blanks that `take` left on the last tick are lent out again, which saves writing and dropping them.
        match self.progress.get_mut(self.crafts.len()) {
            Some(blank) => core::mem::swap(blank, progress),
            None => self.progress.push(core::mem::take(progress)),
        }
        self.crafts.push((member, agent));
    }

    /// Takes the next craft's answer if that craft is of this `id`, and gives its `progress` back. Returns the craft's index.
    #[inline]
    pub fn take(&mut self, id: Id, progress: &mut Progress) -> Option<usize> {
        self.crafts
            .get(self.taken)
            .filter(|(member, _)| member.id == id)?;
        core::mem::swap(progress, &mut self.progress[self.taken]);
        self.taken += 1;
        Some(self.taken - 1)
    }

    /// Sorts the crafts, which are among these `bodies`, into an order that is the same on every peer.
    pub fn rank(&mut self, bodies: &BodyStore<impl PredictionVector>) {
        let rank =
            |(member, _): &Craft<V::Wide>| (bodies.key_of_host(member.id, None), member.id.index());
        self.progress.truncate(self.crafts.len());
        self.ranking.0.clear();
        self.ranking.0.extend(self.crafts.iter().map(rank).zip(0..));
        self.ranking.0.sort_unstable();
    }

    /// Settles which velocity each craft prefers, once it knows its way, and builds the tree of the crafts.
    pub fn arrange(&mut self, workers: Workers, wrap: &Wrap, tick: f64) {
        self.packs.gather(
            self.ranking
                .indices()
                .filter(|&index| !self.is_cruising[index]),
            &mut self.crafts,
            &mut self.progress,
        );
        self.profiles.clear();
        for (rank, index) in (0..).zip(self.ranking.indices()) {
            if !self.is_cruising[index] {
                jams::obey(&mut self.crafts[index], &self.progress[index]);
            }
            let (member, agent) = &self.crafts[index];
            self.profiles
                .push(Profile::new(member, agent, [index as u32, rank], tick));
        }
        if wrap.is_on() {
            self.add_images(wrap, tick);
        }
        self.tree.places = self.needs_places.then(|| {
            Places::of(
                &self.crafts,
                self.profiles.iter().map(|it| it.index as usize).collect(),
            )
        });
        if let Some(places) = &self.tree.places {
            for profile in &mut self.profiles {
                profile.position = places.narrowed[profile.index as usize].into();
            }
        }
        match V::AXES {
            2 => self
                .tree
                .build::<2>(&self.profiles, workers, self.crafts.len()),
            _ => self
                .tree
                .build::<3>(&self.profiles, workers, self.crafts.len()),
        }
    }

    /// Adds the images of the crafts that are near the edge of a world that wraps, as crafts whose choices are not used.
    fn add_images(&mut self, wrap: &Wrap, tick: f64) {
        let ([low, high], [shortest, _]) = (wrap.corners(), wrap.sides());
        let ranges = self.crafts.iter().map(|(_, agent)| agent.neighbourhood());
        let range = ranges.fold(0.0, f64::max).min(shortest / 2.0);
        for (rank, index) in (0..).zip(self.ranking.indices()) {
            let (member, agent) = self.crafts[index];
            let position = agent.position.to_3d();
            let laps = wrap.laps_between::<V::Wide>(
                [low - range - position, high + range - position],
                usize::MAX,
            );
            for lap in laps
                .into_iter()
                .flatten()
                .filter(|&lap| lap != V::Wide::default())
            {
                let image = Agent {
                    position: agent.position + lap,
                    ..agent
                };
                self.profiles.push(Profile::new(
                    &member,
                    &image,
                    [self.crafts.len() as u32, rank],
                    tick,
                ));
                self.crafts.push((member, image));
                self.progress.push(Progress::default());
            }
        }
    }

    /// Chooses the velocities.
    pub fn choose(&mut self, setting: &dyn Setting<V>, workers: Workers, tick: f64) {
        if const { V::AXES == 2 } {
            self.choose_all::<2, { NEIGHBOURS[0] }>(setting, workers, tick);
        } else {
            self.choose_all::<3, { NEIGHBOURS[1] }>(setting, workers, tick);
        }
        let may_settle = (0..self.is_cruising.len())
            .filter(|&index| !(self.is_cruising[index] && self.packs.is_empty()));
        self.packs.settle(
            may_settle,
            &self.tree,
            &self.crafts,
            &self.hindrances,
            &mut self.progress,
        );

        jams::order_retreats(
            self.ranking
                .indices()
                .filter(|&index| !self.is_cruising[index]),
            &self.tree,
            (&self.crafts, &self.hindrances),
            &mut self.progress,
        );
    }

    fn choose_all<const AXES: usize, const COUNT: usize>(
        &mut self,
        setting: &dyn Setting<V>,
        workers: Workers,
        tick: f64,
    ) {
        self.pushes.clear();
        self.choose_for_leaves::<AXES, COUNT>(setting, workers, tick);
        if self.scratches.iter().any(|it| !it.pushes.is_empty()) {
            let indices: Vec<_> = self.ranking.indices().collect();
            self.pushes.spread(
                self.scratches.iter_mut().flat_map(|it| it.pushes.drain(..)),
                (&self.tree, &self.crafts, &indices),
                &|pair| setting.both_last(pair) > 0.0,
                tick,
            );
            self.choose_for_leaves::<AXES, COUNT>(setting, workers, tick);
        }
        self.choices.resize(self.crafts.len(), Choice::default());
        self.hindrances.resize(self.crafts.len(), Hindrance::None);
        for (profile, &(choice, hindrance)) in self.tree.profiles.iter().zip(&self.found) {
            self.choices[profile.index as usize] = choice;
            self.hindrances[profile.index as usize] = hindrance;
        }
    }

    /// Chooses for every leaf of the tree. Once there are pushes, it chooses again only for the leaves that they have been passed on to.
    fn choose_for_leaves<const AXES: usize, const COUNT: usize>(
        &mut self,
        setting: &dyn Setting<V>,
        workers: Workers,
        tick: f64,
    ) {
        let count = self.crafts.len();
        let (mut found, mut scratches) = (
            core::mem::take(&mut self.found),
            core::mem::take(&mut self.scratches),
        );
        found.resize(count, Default::default());
        scratches.resize_with(
            workers.threads_for(WORK_PER_CRAFT * count),
            Scratch::default,
        );
        let jobs = found.chunks_mut(LEAVES_PER_JOB * LANES).enumerate();
        distribute(scratches.iter_mut(), jobs, |scratch, (job, choices)| {
            // The crafts are in another order than their profiles. Reading them all now lets their cache misses overlap.
            for profile in &self.tree.profiles[job * LEAVES_PER_JOB * LANES..][..choices.len()] {
                let (member, agent) = &self.crafts[profile.index as usize];
                core::hint::black_box((
                    member.is_holding,
                    agent.limits.max_speed,
                    agent.preferred[0],
                ));
            }
            for (leaf, choices) in (job * LEAVES_PER_JOB..).zip(choices.chunks_mut(LANES)) {
                let mut profiles = self.tree.profiles[leaf * LANES..][..choices.len()].iter();
                if !self.pushes.are_spread()
                    || profiles.any(|it| self.pushes.is_passed_on_to(it.rank))
                {
                    with_simd!(workers.simd, simd => self.choose_for_leaf::<_, AXES, COUNT>(simd, setting, leaf, tick, scratch, choices));
                }
            }
        });
        (self.found, self.scratches) = (found, scratches);
    }

    /// Keeps the crafts with some `profiles` off their neighbours that are being pushed, and works out what their own pushes force on them.
    fn heed_pushes(
        &self,
        setting: &dyn Setting<V>,
        profiles: &[&Profile],
        tick: f64,
        scratch: &mut Scratch<V::Wide>,
    ) {
        for (lane, (profile, demands)) in profiles.iter().zip(&mut scratch.demands).enumerate() {
            let (member, agent) = &self.crafts[profile.index as usize];
            if self.pushes.is_passed_on_to(profile.rank) {
                for place in (0..scratch.neighbours.rows())
                    .filter_map(|row| scratch.neighbours.get(row, lane))
                {
                    let neighbour = &self.tree.profiles[place];
                    let (theirs, other) = &self.crafts[neighbour.index as usize];
                    if let Some(piece) = self
                        .pushes
                        .get(neighbour.rank)
                        .and_then(|push| push.as_piece([agent, other]))
                        && setting.both_last([member, theirs]) > 0.0
                    {
                        stay_off(agent, &piece, tick, demands);
                    }
                }
            }
            if let Some(push) = demands.push {
                // The images of crafts come after all the real ones.
                if !self.pushes.are_spread() && (profile.index as usize) < self.is_cruising.len() {
                    scratch.pushes.push((profile.rank, push));
                }
                let least = push.least_velocity(agent, tick);
                demands.forced = Some(
                    agent
                        .limits
                        .nearest_or_least_bad(least, &mut demands.rules.clone())
                        .0,
                );
            }
        }
    }

    /// Chooses for the crafts of one `leaf`, each of which heeds its `COUNT` nearest neighbours.
    #[inline(always)]
    fn choose_for_leaf<S: Simd, const AXES: usize, const COUNT: usize>(
        &self,
        simd: S,
        setting: &dyn Setting<V>,
        leaf: usize,
        tick: f64,
        scratch: &mut Scratch<V::Wide>,
        choices: &mut [(Choice<V>, Hindrance)],
    ) {
        let craft = |profile: &Profile| &self.crafts[profile.index as usize];
        // Spare lanes repeat the last craft.
        let profiles = core::array::from_fn(|lane| {
            &self.tree.profiles[leaf * LANES + lane.min(choices.len() - 1)]
        });
        let own = ProfileLanes::<S, AXES>::new(simd, profiles);

        self.tree
            .search::<S, AXES, COUNT>(leaf, &own, &mut scratch.neighbours);

        // Bodies that do not steer come first, so that the rules of walls win over those of neighbours.
        for (demands, &is_overwhelmed) in scratch
            .demands
            .iter_mut()
            .zip(&scratch.neighbours.is_overwhelmed)
        {
            demands.clear();
            demands.is_in_doubt = is_overwhelmed;
        }
        let has_obstacles = setting.has_obstacles();
        if has_obstacles {
            for (profile, demands) in profiles
                .iter()
                .zip(&mut scratch.demands)
                .take(choices.len())
            {
                setting.avoid(
                    profile.index as usize,
                    craft(profile),
                    &mut scratch.obstacles,
                    demands,
                );
            }
            self.heed_pushes(setting, &profiles[..choices.len()], tick, scratch);
        }
        let mut compromise =
            Compromise::new(&own, &scratch.demands, &mut scratch.rows, tick as f32);
        for row in 0..scratch.neighbours.rows() {
            let (mut others, mut until) = (profiles, [0.0; LANES]);
            for lane in 0..choices.len() {
                if let Some(place) = scratch.neighbours.get(row, lane) {
                    others[lane] = &self.tree.profiles[place];
                    until[lane] = match self.has_exceptions {
                        true => {
                            setting.both_last([profiles[lane], others[lane]].map(|it| &craft(it).0))
                        }
                        false => f32::INFINITY,
                    };
                }
            }
            let must_brake = give_way::<S, V::Wide, AXES>(
                &self.tree,
                [&own, &ProfileLanes::new(simd, others)],
                until.simd_into(simd),
                &mut compromise,
            );
            for lane in set_lanes(must_brake) {
                keep_room_to_stop(
                    &craft(profiles[lane]).1,
                    &craft(others[lane]).1,
                    tick,
                    &mut scratch.demands[lane],
                );
            }
        }

        let (wished, is_hindered) = compromise.settle();
        let is_hindered = is_hindered.to_bitmask();
        for (lane, ((choice, hindrance), demands)) in
            choices.iter_mut().zip(&mut scratch.demands).enumerate()
        {
            let (member, agent) = craft(profiles[lane]);
            let mut target = demands.way_round.unwrap_or(agent.preferred);
            if is_hindered >> lane & 1 == 1 {
                (0..AXES).for_each(|axis| target[axis] = wished.0[axis][lane].into());
            }
            if member.is_holding {
                target = V::Wide::default();
            }
            *hindrance = demands.hindrance;
            *choice = demands.answer(target, &agent.limits);
            if choice.is_clear && has_obstacles {
                choice.is_clear = setting.is_clear(craft(profiles[lane]), demands, choice.velocity);
            }
        }
    }
}
