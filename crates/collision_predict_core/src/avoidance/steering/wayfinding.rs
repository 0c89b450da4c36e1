//! Keeps the way of each craft in a plane up to date, and turns that craft's preferred velocity along it.
//!
//! Finding routes takes a fixed amount of work on each tick, and the crafts that have waited longest go first. So an order to a
//! whole army is spread over a few ticks.

use std::sync::Arc;

use bevy_math::{DVec2, Vec3, Vec3Swizzles};

use super::agent::Agent;
use super::group::Group;
use super::members::Craft;
use super::progress::{MOST_PLANS, Progress, SteeringStatus, WEDGED, Way};
use super::routes::{Charts, Errand, Route};
use crate::geometry::{PredictionVector, WideVector};

/// A tick's searches stop after this many triangles, which take about half a millisecond. Each search counts as the second more.
const WORK: [usize; 2] = [3_000, 20];
/// A craft checks that nothing has come between it and its next corner once in this many ticks...
const LOOK_TICKS: u32 = 16;
/// ...and it searches for a better way after this many.
const PLAN_TICKS: u32 = 128;
/// It takes a better way only if that is shorter than this share of its present one, so that it does not waver between two.
const BETTER: f64 = 0.85;
/// A way holds until its goal has moved by this many of the craft's radii.
const GOAL_DRIFT: f64 = 2.0;
/// A look along a route uses this share of the craft's least radius, since a crowd may press the craft against a corner.
const GLANCE: f64 = 0.5;
/// A look toward the goal uses this share, which leaves a craft that touches a wall free to slide along it.
const STARE: f64 = 0.99;

/// A craft finds the next stretch of its way when it is this many radii from the end of the last.
const RELAY: f64 = 1.0;
/// A craft that backs away looks this many radii along its heading, and along that heading turned by 37°, 74° and 106° each way.
const BACKWARD_LOOK: f64 = 3.0;
const BACKWARD_TURNS: [[f64; 2]; 7] = [
    [1.0, 0.0],
    [0.8, 0.6],
    [0.8, -0.6],
    [0.28, 0.96],
    [0.28, -0.96],
    [-0.28, 0.96],
    [-0.28, -0.96],
];
/// A goal is taken to be at most this many radii away. Beside a longer way, rounding would hide the length of a detour.
const FURTHEST: f64 = 1e8;

/// The walls, as the crafts of one group meet them. A craft is named by its index in the group.
pub(super) trait Terrain {
    /// The share of an `offset` that a disc of this `radius` can go from a craft's position, before it meets a wall.
    fn clear_share(&mut self, craft: usize, from: DVec2, offset: DVec2, radius: f64) -> f64;

    /// Whether a clear line to a craft's goal is a way there. On the ground it may lead to another storey.
    fn is_flat(&self) -> bool;

    /// About half of a craft's least width, if it has this `radius`.
    fn least_radius(&self, craft: usize, radius: f64) -> f64;

    /// Gives `ask` the maps for a craft's `errand`.
    fn consult(&mut self, craft: usize, errand: Errand, ask: &mut dyn FnMut(Charts));
}

pub(super) fn flat(vector: impl WideVector) -> DVec2 {
    vector.to_3d().xy()
}

pub(super) fn wide<W: WideVector>(vector: DVec2) -> W {
    W::from_3d(vector.extend(0.0))
}

/// Where the centre of a craft's bounding ball is now, and where it is when the craft is at its goal.
pub(super) fn ends_of<W: WideVector>(agent: &Agent<W>) -> [DVec2; 2] {
    let position = flat(agent.position);
    [
        position,
        position + flat(agent.to_goal).clamp_length_max(FURTHEST * agent.radius),
    ]
}

impl<V: PredictionVector> Group<V> {
    /// Guides each craft that has a goal through a `terrain`.
    pub fn find_ways(&mut self, terrain: &mut dyn Terrain, tick: f64) {
        let mut waiting = Vec::new();
        for (rank, index) in (0_u32..).zip(self.ranking.indices()) {
            let (agent, progress) = (&self.crafts[index].1, &mut self.progress[index]);
            let is_walled_off = progress.status == SteeringStatus::Blocked
                && progress.settled.is_some_and(|it| it.against.is_none());
            if is_walled_off {
                let [position, goal] = ends_of(agent);
                let share =
                    terrain.clear_share(index, position, goal - position, STARE * agent.radius);
                progress.settled.take_if(|_| share == 1.0);
            }
            if let Some(retreat) = &mut progress.retreat {
                retreat.heading = way_back(terrain, index, agent, retreat.away);
            }
            if progress.is_under_way() && review(terrain, (index, rank), agent, progress) {
                waiting.push((
                    progress.planned_for.is_some(),
                    u32::MAX - progress.age,
                    rank,
                    index,
                ));
            }
        }
        waiting.sort_unstable();
        let mut work = 0;
        for (.., index) in waiting {
            if work < WORK[0] {
                let discs = self.crafts_in_the_way(index);
                plan(
                    terrain,
                    (index, &self.crafts[index]),
                    &discs,
                    &mut self.progress[index],
                    &mut work,
                );
            }
        }
        for (craft, progress) in self.crafts.iter_mut().zip(&mut self.progress) {
            follow(craft, progress, tick);
        }
        self.guide_passing(tick);
    }

    /// The crafts that the craft with this `index` finds a way round, if it has been held up.
    fn crafts_in_the_way(&self, index: usize) -> InTheWay {
        let ((member, agent), own) = (&self.crafts[index], &self.progress[index]);
        if !own.has_stalled {
            return InTheWay::default();
        }
        let has_joined =
            |other: usize| self.progress[other].goal == own.goal && self.progress[other].is_there();
        let holders = self.discs_of(index, |other| {
            self.crafts[other].0.is_holding && !has_joined(other)
        });
        // Only a craft that is sent to the inside of something has a route that ends short.
        let surrounds = member.arrival_radius.is_some()
            && own.plans < MOST_PLANS
            && matches!(&own.way, Way::Route(route, _) if route.relay.is_some());
        let is_taken = |place: &&DVec2| {
            self.crafts
                .iter()
                .any(|(_, it)| flat(it.position).distance(**place) < it.radius)
        };
        let mut others = Vec::from_iter(
            own.shunned
                .as_deref()
                .filter(is_taken)
                .map(|&place| (place, agent.radius)),
        );
        if surrounds {
            others.extend(self.discs_of(index, |other| {
                has_joined(other) && self.progress[other].status == SteeringStatus::Arrived
            }));
        }
        InTheWay { holders, others }
    }

    /// The centres and the radii of the crafts that are `wanted`, of those that the craft with this `index` may touch.
    pub(super) fn discs_of(
        &self,
        index: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<(DVec2, f64)> {
        let crafts = self
            .ranking
            .indices()
            .filter(|&other| wanted(other))
            .map(|other| &self.crafts[other]);
        let crafts = crafts.filter(|(member, _)| member.may_touch(&self.crafts[index].0));
        crafts
            .map(|(_, agent)| (flat(agent.position), agent.radius + agent.margin / 2.0))
            .collect()
    }
}

/// The discs of the crafts that are in one craft's way.
#[derive(Default)]
struct InTheWay {
    /// It must go round those that hold their ground, and goes round the others if it can.
    holders: Vec<(DVec2, f64)>,
    others: Vec<(DVec2, f64)>,
}

/// The heading nearest to this one on which a craft can back away. So it takes a bend, and is not wedged in the outer corner.
fn way_back<W: WideVector>(
    terrain: &mut dyn Terrain,
    index: usize,
    agent: &Agent<W>,
    heading: Vec3,
) -> Vec3 {
    let (position, ahead) = (
        flat(agent.position),
        heading.as_dvec3().xy() * (BACKWARD_LOOK * agent.radius),
    );
    let mut best = (0.0, ahead);
    for turn in BACKWARD_TURNS.map(DVec2::from) {
        let share = terrain.clear_share(index, position, turn.rotate(ahead), STARE * agent.radius);
        if share > best.0 {
            best = (share, turn.rotate(ahead));
        }
        if share == 1.0 {
            break;
        }
    }
    best.1.normalize_or_zero().as_vec2().extend(0.0)
}

/// Moves a craft on along its way, and returns whether it should look for another. The craft has an index and a rank.
fn review<W: WideVector>(
    terrain: &mut dyn Terrain,
    (index, rank): (usize, u32),
    agent: &Agent<W>,
    progress: &mut Progress,
) -> bool {
    let [position, goal] = ends_of(agent);
    if progress.passing.is_some() {
        return false;
    }
    if progress
        .planned_for
        .zip(progress.goal)
        .is_some_and(|(old, new)| f64::from(old.distance(new)) > GOAL_DRIFT * agent.radius)
    {
        (progress.planned_for, progress.way) = (None, Way::Straight);
    } else if let Way::Route(route, next) = &mut progress.way {
        *next = route.next_portal(position, *next);
        let is_due = progress.age.wrapping_add(rank).is_multiple_of(LOOK_TICKS);
        let ahead = is_due.then(|| route.bearing(position, *next, goal).offset);
        let radius = |terrain: &dyn Terrain| GLANCE * terrain.least_radius(index, agent.radius);
        if route
            .relay
            .is_some_and(|(end, _)| end.distance(position) < RELAY * agent.radius)
            || ahead.is_some_and(|ahead| {
                (1.0 - terrain.clear_share(index, position, ahead, radius(terrain)))
                    * ahead.length()
                    > GLANCE * agent.radius
            })
        {
            progress.planned_for = None;
        }
    }
    progress.planned_for.is_none() || progress.age >= PLAN_TICKS
}

/// Finds a craft's way again.
fn plan<W: WideVector>(
    terrain: &mut dyn Terrain,
    (index, (member, agent)): (usize, &Craft<W>),
    InTheWay { holders, others }: &InTheWay,
    progress: &mut Progress,
    work: &mut usize,
) {
    let ends @ [position, goal] = ends_of(agent);
    let had_way = core::mem::replace(&mut progress.planned_for, progress.goal).is_some();
    (progress.age, *work) = (0, *work + WORK[1]);
    let clear_length = |terrain: &mut dyn Terrain| {
        terrain.clear_share(index, position, goal - position, STARE * agent.radius)
            * position.distance(goal)
    };
    // A goal may be nearer to a wall than the craft can get. A craft that has stalled may be at a gap that only seems to fit.
    if terrain.is_flat()
        && !progress.has_stalled
        && clear_length(terrain) >= position.distance(goal) - GLANCE * agent.radius
    {
        progress.way = Way::Straight;
        return;
    }
    let least = terrain.least_radius(index, agent.radius);
    // The other crafts move, so each search among them may need a new map.
    if !others.is_empty() {
        *work += WORK[0];
        progress.plans += u32::from(member.arrival_radius.is_some());
    }
    let all = [&holders[..], others].concat();
    let mut search_among = |radius: f64, discs: &[(DVec2, f64)]| {
        let errand = Errand {
            ends,
            within: member.arrival_radius.map_or(0.0, f64::from),
            radius,
            room: radius + agent.wall_margin,
            discs,
        };
        let mut route = None;
        terrain.consult(index, errand, &mut |mut charts| route = charts.route(work));
        route
    };
    let mut search = |radius: f64| {
        let round_all = (!others.is_empty()).then(|| search_among(radius, &all));
        round_all
            .flatten()
            .or_else(|| search_among(radius, holders))
    };
    let length = |route: &Route| route.bearing(position, 0, goal).left_to_go;
    let mut found = search(agent.radius);
    // A craft that is not round may fit where its bounding ball does not. It tries that, until it has been stuck for long.
    if least < STARE * agent.radius
        && progress.stalled < WEDGED * agent.stall_time
        && !(progress.has_stalled && found.is_some())
    {
        let longest = found
            .as_ref()
            .map_or(f64::INFINITY, |wide| BETTER * length(wide));
        found = search(least)
            .filter(|narrow| length(narrow) < longest)
            .or(found);
    }
    let is_sound = had_way && !progress.is_stalled(agent);
    progress.way = match (found, &progress.way) {
        (Some(new), Way::Route(old, next))
            if is_sound
                && length(&new) > BETTER * old.bearing(position, *next, goal).left_to_go =>
        {
            return;
        }
        (Some(new), _) => Way::Route(Arc::new(new), 0),
        (None, Way::None(_)) if had_way => return,
        (None, _) => {
            let length = (clear_length(terrain) - 2.0 * agent.wall_margin).max(0.0);
            Way::None(Some(
                position + (goal - position).normalize_or_zero() * length,
            ))
        }
    };
}

/// Turns a craft's preferred velocity along its way.
fn follow<W: WideVector>((member, agent): &mut Craft<W>, progress: &mut Progress, tick: f64) {
    let ([position, goal], is_stalled) = (ends_of(agent), progress.is_stalled(agent));
    if !progress.is_under_way() {
        // If it is pushed off its place, it looks for a way back at once.
        (progress.way, progress.age) = (Way::Straight, PLAN_TICKS);
        return;
    }
    (progress.status, agent.awaits_way) = (
        SteeringStatus::Moving,
        progress.planned_for.is_none() || progress.passing.is_some(),
    );
    match &progress.way {
        _ if progress.is_barred => {
            agent.stand();
            progress.status = SteeringStatus::Blocked;
        }
        Way::Straight => {}
        Way::Route(route, next) => {
            let bearing = route.bearing(position, *next, goal);
            agent.head(wide(bearing.offset), bearing.left_to_go, tick);
            // A route that ends short of the goal leads to only one of the places that are near enough.
            let is_within = |length: f64| {
                member
                    .arrival_radius
                    .is_some_and(|within| length <= within.into())
            };
            if route.relay.is_some_and(|(_, rest)| is_within(rest))
                && is_within(position.distance(goal))
            {
                agent.distance_left = position.distance(goal);
            }
            agent.narrow_margin(
                bearing
                    .room
                    .map_or(f64::INFINITY, |room| room - agent.radius),
            );
        }
        Way::None(stop) => {
            // Crafts that stop at the same wall may keep each other from their places.
            match stop
                .map(|stop| stop - position)
                .filter(|offset| offset.length() > agent.radius / 16.0 && !is_stalled)
            {
                Some(offset) => agent.head(wide(offset), offset.length(), tick),
                None => {
                    agent.stand();
                    progress.way = Way::None(None);
                }
            }
            progress.status = SteeringStatus::Blocked;
        }
    }
}
