//! Chooses a velocity for every craft of one dimension, on as many threads as are worthwhile.

use crate::support::id::Id;
use fearless_simd::prelude::*;

use super::agent::Agent;
use super::braking::keep_room_to_stop;
use super::compromise::{Compromise, WishRow};
use super::demands::Demands;
use super::forces::would_crash;
use super::giving_way::give_way;
use super::lanes::{LANES, set_lanes};
use super::lookout::Lookout;
use super::members::{self, Craft, Member, Unfit};
use super::neighbours::{KdTree, NeighbourLists};
use super::obstacles::{ObstacleBuffers, Surroundings, is_hit};
use super::profile::{Profile, ProfileLanes};
use super::request::{Choice, Request};
use crate::geometry::PredictionVector;
use crate::support::parallel::{distribute, with_simd};
use crate::world::search::Scene;
use crate::world::settings::USUAL_TICK;
use crate::world::store::OrderKey;

/// How many neighbours a craft heeds in 2D and in 3D: about as many as can touch it at once.
const NEIGHBOURS: [usize; 2] = [6, 10];
/// Steering one craft takes about as long as this many bodies take in the broad phase.
const WORK_PER_CRAFT: usize = 4;
/// A thread takes this many leaves of the k-d tree at a time.
const LEAVES_PER_JOB: usize = 16;

/// The crafts that steer on one tick. Only its buffers outlast that tick.
#[derive(Default)]
pub struct Crowd<V: PredictionVector> {
    crafts: Vec<Craft<V::Wide>>,
    /// Each craft's sort key and its index in `crafts`, in an order that is the same on every peer.
    order: Vec<((OrderKey, u32), u32)>,
    /// The crafts' profiles, in that order.
    profiles: Vec<Profile>,
    tree: KdTree,
    lookout: Lookout,
    scratches: Vec<Scratch<V::Wide>>,
    /// The choices, in the order of the tree's profiles.
    found: Vec<Choice<V>>,
    /// The same choices, in the order of `crafts`.
    choices: Vec<Choice<V>>,
    /// Whether any craft has `Ignores` or `ExpiresIn`.
    ignores_or_expires: bool,
}

/// One thread's scratch buffers.
#[derive(Default)]
struct Scratch<W> {
    neighbours: NeighbourLists,
    demands: [Demands<W>; LANES],
    rows: Vec<WishRow>,
    obstacles: ObstacleBuffers<W>,
}

impl<V: PredictionVector> Crowd<V> {
    /// Empties the crowd for a new tick. If it has shrunk a lot, its memory is freed too.
    pub fn clear(&mut self) {
        if self.crafts.capacity() > 1024 + 4 * self.crafts.len() {
            *self = Self::default();
        }
        self.crafts.clear();
        self.ignores_or_expires = false;
    }

    /// Adds the craft of `id`, which is among the bodies of a `scene`, and returns `Ok(None)`.
    ///
    /// A craft that has no top speed or no thrust is not added, so the others must do all the avoiding. The velocity that it will
    /// fly is returned instead.
    #[inline]
    pub fn add(
        &mut self,
        id: Id,
        request: Request<V>,
        scene: &Scene<V>,
    ) -> Result<Option<V>, Unfit> {
        let (member, orders) = members::read(id, request, scene, tick_of(scene))?;
        if !(orders.limits.max_speed > 0.0 && orders.limits.max_change > 0.0) {
            return Ok(Some(orders.limits.rounded(orders.limits.braked())));
        }
        self.ignores_or_expires |= member.ignores_or_expires;
        self.crafts
            .push((member, Agent::new(&orders, tick_of(scene))));
        Ok(None)
    }

    /// Chooses the velocities, which [`Self::choices`] then returns.
    pub(crate) fn choose(&mut self, scene: &Scene<V>) {
        let tick = tick_of(scene);
        if !self.crafts.is_empty() {
            self.rank(scene, tick);
            if const { V::AXES == 2 } {
                self.choose_all::<2, { NEIGHBOURS[0] }>(scene, tick);
            } else {
                self.choose_all::<3, { NEIGHBOURS[1] }>(scene, tick);
            }
        }
    }

    /// What was chosen for each craft, in the order that they were added in.
    pub fn choices(&self) -> impl Iterator<Item = (Id, Choice<V>)> {
        self.crafts
            .iter()
            .map(|(member, _)| member.id)
            .zip(self.choices.iter().copied())
    }

    /// Sorts the crafts into an order that is the same on every peer, and makes their profiles.
    fn rank(&mut self, scene: &Scene<V>, tick: f64) {
        let rank = |(member, _): &Craft<V::Wide>| {
            (scene.bodies.key_of_host(member.id, None), member.id.index())
        };
        self.order.clear();
        self.order.extend(self.crafts.iter().map(rank).zip(0..));
        self.order.sort_unstable();
        self.profiles.clear();
        for (rank, &(_, index)) in (0..).zip(&self.order) {
            let (member, agent) = &self.crafts[index as usize];
            self.profiles
                .push(Profile::new(member, agent, [index, rank], tick));
        }
    }

    fn choose_all<const AXES: usize, const COUNT: usize>(&mut self, scene: &Scene<V>, tick: f64) {
        let (workers, count) = (scene.workers(), self.crafts.len());
        self.tree.build::<AXES>(&self.profiles, workers, count);
        self.lookout.update(scene, &self.tree, &self.crafts);
        let (mut found, mut scratches) = (
            core::mem::take(&mut self.found),
            core::mem::take(&mut self.scratches),
        );
        found.resize(count, Choice::default());
        scratches.resize_with(
            workers.threads_for(WORK_PER_CRAFT * count),
            Scratch::default,
        );
        let jobs = found.chunks_mut(LEAVES_PER_JOB * LANES).enumerate();
        distribute(scratches.iter_mut(), jobs, |scratch, (job, choices)| {
            for (leaf, choices) in (job * LEAVES_PER_JOB..).zip(choices.chunks_mut(LANES)) {
                with_simd!(workers.simd, simd => self.choose_for_leaf::<_, AXES, COUNT>(simd, scene, leaf, tick, scratch, choices));
            }
        });
        self.choices.resize(count, Choice::default());
        for (profile, &choice) in self.tree.profiles.iter().zip(&found) {
            self.choices[profile.index as usize] = choice;
        }
        (self.found, self.scratches) = (found, scratches);
    }

    /// Chooses for the crafts of one `leaf`, each of which heeds its `COUNT` nearest neighbours.
    #[inline(always)]
    fn choose_for_leaf<S: Simd, const AXES: usize, const COUNT: usize>(
        &self,
        simd: S,
        scene: &Scene<V>,
        leaf: usize,
        tick: f64,
        scratch: &mut Scratch<V::Wide>,
        choices: &mut [Choice<V>],
    ) {
        let craft = |profile: &Profile| &self.crafts[profile.index as usize];
        // Spare lanes repeat the last craft.
        let profiles = core::array::from_fn(|lane| {
            &self.tree.profiles[leaf * LANES + lane.min(choices.len() - 1)]
        });
        let own = ProfileLanes::<S, AXES>::new(simd, profiles);
        // These reads are likely to miss the cache, so they start now and overlap with the search.
        let limits = profiles.map(|profile| (craft(profile).1.limits, craft(profile).1.preferred));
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
        if self.lookout.has_any(scene) {
            for (profile, demands) in profiles
                .iter()
                .zip(&mut scratch.demands)
                .take(choices.len())
            {
                Surroundings {
                    scene,
                    lookout: &self.lookout,
                    craft: craft(profile),
                    tick,
                }
                .avoid(profile.index as usize, &mut scratch.obstacles, demands);
            }
        }
        let mut compromise =
            Compromise::new(&own, &scratch.demands, &mut scratch.rows, tick as f32);
        for row in 0..scratch.neighbours.rows() {
            let (mut others, mut until) = (profiles, [0.0; LANES]);
            for lane in 0..choices.len() {
                if let Some(place) = scratch.neighbours.get(row, lane) {
                    others[lane] = &self.tree.profiles[place];
                    until[lane] = match self.ignores_or_expires {
                        true => both_last(scene, &craft(profiles[lane]).0, &craft(others[lane]).0),
                        false => f32::INFINITY,
                    };
                }
            }
            let must_brake = give_way::<S, V::Wide, AXES>(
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
        for (lane, (choice, demands)) in choices.iter_mut().zip(&mut scratch.demands).enumerate() {
            let mut target = demands.way_round.unwrap_or(limits[lane].1);
            if is_hindered >> lane & 1 == 1 {
                (0..AXES).for_each(|axis| target[axis] = wished.0[axis][lane].into());
            }
            *choice = demands.answer(target, &limits[lane].0);
            // A craft that is overpowered does not fly straight, and the next test follows its curve.
            if choice.is_clear
                && !demands.dodged.is_empty()
                && !craft(profiles[lane]).0.is_overpowered
            {
                choice.is_clear = !demands
                    .dodged
                    .iter()
                    .any(|dodged| is_hit(scene, dodged, choice.velocity));
            }
            if choice.is_clear && scene.bodies.curved() > 0 && self.lookout.has_any(scene) {
                let (member, agent) = craft(profiles[lane]);
                let course = (choice.velocity, agent.horizon as f32);
                choice.is_clear =
                    !would_crash(scene, (member.id, member.is_overpowered), course, |slot| {
                        self.lookout.steers(slot)
                    });
            }
        }
    }
}

/// For how many seconds two crafts matter to each other: until either expires, or zero if either ignores the other.
fn both_last<V: PredictionVector>(scene: &Scene<V>, own: &Member, other: &Member) -> f32 {
    let [ours, theirs] = [own, other].map(|member| scene.bodies.view(member.slot));
    match ours.ignores(theirs) || theirs.ignores(ours) {
        true => 0.0,
        false => ours.lasts_until(theirs.lasts_until(f32::INFINITY)),
    }
}

/// The seconds for which a chosen velocity is flown.
fn tick_of<V: PredictionVector>(scene: &Scene<V>) -> f64 {
    match scene.bodies.settings.tick {
        0.0 => USUAL_TICK,
        tick => tick.into(),
    }
}
