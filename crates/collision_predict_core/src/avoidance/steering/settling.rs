//! Decides when crafts have arrived.
//!
//! The crafts that share a goal form a *pack*. The first to get there stops, and each of the others stops against one that has.

use bevy_math::Vec3;
use bevy_platform::collections::HashMap;

use super::members::Craft;
use super::neighbours::KdTree;
use super::progress::{Progress, Settled, SteeringStatus};
use crate::geometry::WideVector;

/// A craft that is alone arrives within the first of these shares of its radius, and has left again beyond the second.
const ON_GOAL: [f64; 2] = [0.05, 0.5];
/// A wall may keep a craft this many radii from its goal, as in a corner.
const BESIDE: f64 = 1.6;
/// Within this many radii of its goal, a craft stops at once against another that has taken the place.
const CLOSE: f64 = 4.0;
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

impl Packs {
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
            let near = member
                .arrival_radius
                .map_or(0.0, f64::from)
                .max(NEAR_GOAL * agent.radius);
            let is_near = agent.distance_left <= near
                && progress.status == SteeringStatus::Moving
                && !agent.awaits_way;
            if let Some(goal) = progress.goal.filter(|_| progress.is_there() || is_near) {
                let pack = self.0.entry(key(goal)).or_insert(Pack {
                    count: 0,
                    area: 0.0,
                    nearest: f64::INFINITY,
                });
                let size = agent.radius + agent.margin / 2.0;
                (pack.count, pack.nearest) =
                    (pack.count + 1, pack.nearest.min(agent.distance_left));
                pack.area += if progress.is_there() {
                    size * size
                } else {
                    0.0
                };
                members.push((index, key(goal)));
            }
        }
        for (index, goal) in members {
            arrive(&mut crafts[index], &mut progress[index], self.0[&goal]);
        }
    }

    /// Lets the crafts settle that can get no nearer to their goals. It takes effect on the next tick. `is_held_back`
    /// tells for each craft whether an obstacle is in its way.
    pub fn settle<W: WideVector>(
        &self,
        tree: &KdTree,
        crafts: &[Craft<W>],
        is_held_back: &[bool],
        progress: &mut [Progress],
    ) {
        let mut arrivals = Vec::new();
        for (index, ((_, agent), own)) in crafts.iter().zip(&*progress).enumerate() {
            let is_stalled = own.is_stalled(agent);
            let Some(goal) = own.goal.filter(|_| {
                (is_stalled || !self.0.is_empty()) && own.is_moving() && !agent.awaits_way
            }) else {
                continue;
            };
            let is_within = |pack: &Pack| {
                pack.area > 0.0
                    && agent.distance_left
                        <= pack.radius(W::DIMENSIONS, agent.radius) + 1.5 * agent.radius
            };
            let is_close = agent.distance_left < CLOSE * agent.radius;
            if !is_stalled && !is_close && !self.0.get(&key(goal)).is_some_and(is_within) {
                continue;
            }
            let (mut is_joiner, mut is_beaten, mut is_queuing) = (false, false, false);
            each_touching(tree, crafts, index, &mut |other, toward| {
                // Two goals clash if their crafts cannot both stand on them.
                let (theirs, size) = (&progress[other], agent.radius + crafts[other].1.radius);
                let clashes = theirs
                    .goal
                    .is_some_and(|theirs| f64::from(theirs.distance(goal)) < size);
                is_joiner |= theirs.goal == own.goal && theirs.is_there();
                let is_ahead = is_close
                    && is_stalled
                    && theirs.goal != own.goal
                    && crafts[other].1.distance_left <= agent.distance_left;
                is_beaten |= clashes && (theirs.is_there() || is_ahead);
                is_queuing |= !clashes && toward.dot(agent.to_goal) > 0.0;
            });
            let is_beside = is_held_back[index]
                && !is_queuing
                && agent.distance_left < BESIDE * agent.radius + 2.0 * agent.wall_margin;
            if is_joiner || (is_beaten && (is_close || is_stalled)) || (is_stalled && is_beside) {
                arrivals.push((
                    index,
                    Settled {
                        distance: agent.distance_left as f32,
                        is_joiner,
                    },
                ));
            }
        }
        for (index, settled) in arrivals {
            progress[index].settled = Some(settled);
        }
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
            || (it.is_joiner && is_nearest && left > BESIDE * radius)
    });
    let is_first =
        pack.count > 1 && is_nearest && left <= radius && (pack.area == 0.0 || has_arrived);
    if arrival_radius.is_some_and(|within| left <= within) || is_first {
        progress.settled.get_or_insert(Settled {
            distance: left as f32,
            is_joiner: false,
        });
    }
    progress.status = match progress.settled {
        Some(it) if arrival_radius.is_some_and(|within| f64::from(it.distance) > within) => {
            SteeringStatus::Blocked
        }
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
    let ((member, own), centre) = (&crafts[index], crafts[index].1.position.to_3d().as_vec3());
    let reach = ((1.0 + TOUCH) * own.radius + own.margin) as f32;
    tree.select(
        &|[low, high], _| centre.clamp(low, high).distance(centre) <= reach,
        &mut |other| {
            let (their_member, theirs) = &crafts[other];
            let offset = theirs.position - own.position;
            let gap = offset.length() - own.radius - theirs.radius;
            if gap < TOUCH * own.radius.min(theirs.radius) + own.margin.max(theirs.margin)
                && member.may_touch(their_member)
                && let Some(toward) = offset.unit()
            {
                visit(other, toward);
            }
        },
    );
}
