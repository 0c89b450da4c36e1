//! Decides when crafts have arrived.
//!
//! The crafts that share a goal form a *pack*. The first to get there stops, and each of the others stops against one that has.

use bevy_math::Vec3;
use bevy_platform::collections::HashMap;

use super::agent::Agent;
use super::demands::Hindrance;

use super::members::{Craft, Member};
use super::neighbours::KdTree;
use super::progress::{JAM, MOST_PLANS, Progress, Settled, SteeringStatus, WEDGED};

use crate::geometry::WideVector;

/// A craft that is alone arrives within the first of these shares of its radius, and has left again beyond the second.
const ON_GOAL: [f64; 2] = [0.05, 0.5];
/// A wall may keep a craft this many radii from its goal, as in a corner.
const BESIDE: f64 = 1.6;
/// Within this many radii of its goal, a craft stops at once against another that has taken the place.
pub(super) const CLOSE: f64 = 4.0;
/// Within this many radii of a goal that no craft has reached, the others give way to the nearest. They would circle it otherwise.
const NEAR_GOAL: f64 = 12.0;
/// The share of a pack's disc that its crafts fill. Circles that are thrown together fill about 0.8, and a craft must get in easily.
const DENSITY: f64 = 0.6;
/// A craft touches another if their gap is below this share of the smaller radius, plus their margin.
const TOUCH: f64 = 0.5;
/// A craft that has settled sets out again once it has been pushed this many radii further off, plus its pack's radius.
const STRAY: f64 = 4.0;

/// The crafts that are at one goal, or near it.
#[derive(Clone, Copy)]
struct Pack {
    count: u32,
    /// The sum of the squared radii of those that have arrived, with their margins.
    area: f64,
    /// How far the nearest has to go.
    nearest: f64,
    /// Whether any has stopped for a reason of its own, and not against another of the pack.
    has_core: bool,
}

/// The packs of one tick, by their goals.
#[derive(Default)]
pub(super) struct Packs(HashMap<[u32; 3], Pack>);

fn key(goal: Vec3) -> [u32; 3] {
    (goal + 0.0).to_array().map(f32::to_bits)
}

impl Pack {
    fn radius(&self, axes: usize, own: f64) -> f64 {
        // In 3D the crafts are taken to be of the size of this one.
        if axes == 2 {
            (self.area / DENSITY).sqrt()
        } else {
            libm::cbrt(self.area * own / (DENSITY * DENSITY))
        }
    }
}

/// Whether a craft is near enough to its goal to count in a pack.
#[inline]
pub(super) fn is_near_goal<W>(member: &Member, agent: &Agent<W>) -> bool {
    agent.distance_left
        <= member
            .arrival_radius
            .map_or(0.0, f64::from)
            .max(NEAR_GOAL * agent.radius)
}

impl Packs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gathers the packs, and has the crafts that have settled stand still. The crafts' indices come in an `order` that is the same
    /// on every peer.
    pub fn gather<W: WideVector>(
        &mut self,
        order: impl Iterator<Item = usize>,
        crafts: &mut [Craft<W>],
        progress: &mut [Progress],
    ) {
        self.0.clear();
        let mut members = Vec::new();
        for index in order {
            let ((member, agent), progress) = (&crafts[index], &progress[index]);
            let is_near = is_near_goal(member, agent)
                && progress.status == SteeringStatus::Moving
                && !agent.awaits_way;
            if let Some(goal) = progress.goal.filter(|_| progress.is_there() || is_near) {
                let pack = self.0.entry(key(goal)).or_insert(Pack {
                    count: 0,
                    area: 0.0,
                    nearest: f64::INFINITY,
                    has_core: false,
                });
                let size = agent.radius + agent.margin / 2.0;
                (pack.count, pack.nearest) =
                    (pack.count + 1, pack.nearest.min(agent.distance_left));
                pack.area += if progress.is_there() {
                    size * size
                } else {
                    0.0
                };
                pack.has_core |=
                    progress.is_there() && !progress.settled.is_some_and(|it| it.is_joiner);
                members.push((index, key(goal)));
            }
        }
        for (index, goal) in members {
            arrive(&mut crafts[index], &mut progress[index], self.0[&goal]);
        }
    }

    /// Lets those crafts with some `indices` settle that can get no nearer to their goals, and sends on those that no longer have anything in their way. It
    /// takes effect on the next tick.
    pub fn settle<W: WideVector>(
        &self,
        indices: impl Iterator<Item = usize>,
        tree: &KdTree,
        crafts: &[Craft<W>],
        hindrances: &[Hindrance],
        progress: &mut [Progress],
    ) {
        let mut changes = Vec::new();
        for index in indices {
            let (agent, own) = (&crafts[index].1, &progress[index]);
            if let Some(Settled {
                against: Some(against),
                is_joiner,
                ..
            }) = own.settled
            {
                let mut is_held = is_joiner && own.status == SteeringStatus::Arrived;
                if !is_held {
                    each_touching(tree, crafts, index, &mut |_, toward| {
                        is_held |= toward.to_3d().as_vec3().dot(against) > 0.0
                    });
                }
                changes.extend((!is_held).then_some((index, None)));
            } else if (own.is_stalled(agent) || !self.0.is_empty())
                && own.is_moving()
                && !agent.awaits_way
            {
                let settled = self.settled(
                    tree,
                    crafts,
                    (index, hindrances[index] == Hindrance::InTheWay),
                    progress,
                );
                changes.extend(settled.map(|it| (index, Some(it))));
            }
        }
        for (index, settled) in changes {
            let progress = &mut progress[index];
            progress.settled = settled;
            if settled.is_none() {
                progress.status = SteeringStatus::Moving;
            }
        }
    }

    /// How the moving craft with this `index` has settled, if it has.
    fn settled<W: WideVector>(
        &self,
        tree: &KdTree,
        crafts: &[Craft<W>],
        (index, is_held_back): (usize, bool),
        progress: &[Progress],
    ) -> Option<Settled> {
        let ((member, agent), own) = (&crafts[index], &progress[index]);
        let (goal, left, is_stalled) = (own.goal?, agent.distance_left, own.is_stalled(agent));
        let pack = self.0.get(&key(goal));
        let is_close = left < CLOSE * agent.radius;
        let extent = pack.map_or(0.0, |pack| pack.radius(W::DIMENSIONS, agent.radius));
        let is_within = extent > 0.0 && left <= extent + 1.5 * agent.radius;
        if !(is_stalled || is_close || is_within) {
            return None;
        }
        // If the core of a pack has left, the nearest craft goes on to take its place.
        let is_heir = pack.is_some_and(|pack| !pack.has_core && left == pack.nearest);
        let has_room = member
            .arrival_radius
            .is_some_and(|within| extent < within.into());
        // While there is room within its arrival radius, it has time to find a way round the others.
        let may_join = match has_room {
            true => {
                own.stalled > WEDGED * agent.stall_time || (is_stalled && own.plans >= MOST_PLANS)
            }
            false => is_stalled || !is_heir,
        };
        let (mut joined, mut beaten_by, mut is_queuing) = (None, None, false);
        each_touching(tree, crafts, index, &mut |other, toward| {
            // Two goals clash if their crafts cannot both stand on them.
            let (theirs, size) = (&progress[other], agent.radius + crafts[other].1.radius);
            let clashes = theirs
                .goal
                .is_some_and(|theirs| f64::from(theirs.distance(goal)) < size);
            let is_ahead = is_close && is_stalled && crafts[other].1.distance_left <= left;
            let keep_foremost = |kept: &mut Option<W>| {
                if kept.is_none_or(|kept| toward.dot(agent.preferred) > kept.dot(agent.preferred)) {
                    *kept = Some(toward);
                }
            };
            if theirs.goal == own.goal {
                if theirs.is_there() && may_join {
                    keep_foremost(&mut joined);
                }
            } else if clashes && (theirs.is_there() || is_ahead) && (is_close || is_stalled) {
                keep_foremost(&mut beaten_by);
            }
            is_queuing |=
                !clashes && toward.dot(agent.to_goal).max(toward.dot(agent.preferred)) > 0.0;
        });
        // The further a wall keeps a craft from its goal, the longer the craft tries to get past that wall.
        let patience = if left < BESIDE * agent.radius + 2.0 * agent.wall_margin {
            1.0
        } else if is_close {
            JAM
        } else if left <= agent.to_goal.length() + agent.radius {
            WEDGED + JAM
        } else {
            f32::INFINITY
        };
        // A craft that another has just let through still counts as stalled.
        let is_getting_on =
            2.0 * agent.velocity().dot(agent.preferred) > agent.preferred.dot(agent.preferred);
        let against = joined.or(beaten_by).map(|toward| toward.to_3d().as_vec3());
        (against.is_some()
            || (is_held_back
                && !is_queuing
                && !is_getting_on
                && own.stalled > patience * agent.stall_time))
            .then_some(Settled {
                distance: left as f32,
                against,
                is_joiner: joined.is_some() && !is_heir,
            })
    }
}

/// Updates the status of a craft that is in a `pack`, and stops the craft if it has settled.
fn arrive<W: WideVector>((member, agent): &mut Craft<W>, progress: &mut Progress, pack: Pack) {
    let (left, radius, arrival_radius) = (
        agent.distance_left,
        agent.radius,
        member.arrival_radius.map(f64::from),
    );
    let (is_nearest, has_arrived) = (
        left == pack.nearest,
        progress.status == SteeringStatus::Arrived,
    );
    let stray = if arrival_radius.is_some() && has_arrived {
        radius
    } else {
        STRAY * radius + pack.radius(W::DIMENSIONS, radius)
    };
    // If the crafts that it had settled against have left, it goes on to the goal itself.
    progress.settled.take_if(|it| {
        left > f64::from(it.distance) + stray
            || (it.is_joiner && is_nearest && !pack.has_core && left > BESIDE * radius)
    });
    let is_first =
        pack.count > 1 && is_nearest && left <= radius && (pack.area == 0.0 || has_arrived);
    if arrival_radius.is_some_and(|within| left <= within) || is_first {
        progress.settled.get_or_insert(Settled {
            distance: left as f32,
            against: None,
            is_joiner: false,
        });
    }
    let by_a_wall = (CLOSE * radius).max(BESIDE * radius + 2.0 * agent.wall_margin);
    let furthest =
        |it: Settled| arrival_radius.unwrap_or(it.against.map_or(by_a_wall, |_| f64::INFINITY));
    progress.status = match progress.settled {
        Some(it) if f64::from(it.distance) > furthest(it) => SteeringStatus::Blocked,
        Some(_) => SteeringStatus::Arrived,
        None if left <= ON_GOAL[usize::from(has_arrived)] * radius => SteeringStatus::Arrived,
        None => SteeringStatus::Moving,
    };
    if progress.settled.is_some() {
        agent.stand();
    } else if is_nearest && pack.count > 1 {
        member.insist();
    }
}

/// Gives `visit` the index of each craft that touches the one with this `index`, and the direction toward it.
pub(super) fn each_touching<W: WideVector>(
    tree: &KdTree,
    crafts: &[Craft<W>],
    index: usize,
    visit: &mut dyn FnMut(usize, W),
) {
    let (member, own) = &crafts[index];
    let reach = (1.0 + TOUCH) * own.radius + own.margin;
    tree.each_within(index, own.position.to_3d(), reach, &mut |profile| {
        let other = profile.index as usize;
        let (their_member, theirs) = &crafts[other];
        let offset = theirs.position - own.position;
        let gap = offset.length() - own.radius - theirs.radius;
        if gap < TOUCH * own.radius.min(theirs.radius) + own.margin.max(theirs.margin)
            && member.may_touch(their_member)
            && let Some(toward) = offset.unit()
        {
            visit(other, toward);
        }
    });
}
