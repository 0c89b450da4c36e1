//! Lets crafts get past each other in lanes where there is no room for two abreast.
//!
//! When two crafts stand off, all the crafts in the lanes round them get one plan from `push_and_swap.rs`. Each then goes from station to
//! station at its own pace, and enters one only when the craft before it has gone on.

use std::sync::Arc;

use super::group::Group;
use super::progress::{Passing, Progress, Stop, WEDGED, Way};
use super::push_and_swap::{Visit, solve};
use super::routes::{Errand, Spot, Stations};
use super::settling::each_touching;
use super::wayfinding::{Terrain, ends_of, flat, wide};
use crate::geometry::{PredictionVector, WideVector};

/// A plan is dropped if none of its crafts has got anywhere for this many times its stall time.
const PATIENCE: f32 = 5.0;
/// A craft in a plan goes before any that has only been cornered, which could never gain so much urgency that way.
const URGENCY: u32 = 1 << 16;
/// A craft looks at what it pushes once in this many ticks. Each plan that it asks for doubles that, up to this many times.
const LOOK_TICKS: [u32; 2] = [16, 3];
/// A plan covers the first of these many triangles, which is a maze of some 20 by 20 tiles. If that holds too many crafts, it covers the next.
const TRIANGLES: [usize; 3] = [512, 160, 48];
/// A plan has at most this many crafts. A larger crowd takes turns by backing away.
const MOST_CRAFTS: usize = 24;
/// A craft passes another only if it can move aside by this many radii: its width, and the least margin between two crafts.
const ABREAST: f64 = 2.2;
/// The stations are laid out for the largest craft within this many radii of a standoff, if they can be.
const NEARBY: f64 = 24.0;
/// A craft is in a lane if it is within this many radii of the lane's middle, and within twice that of a station.
const IN_LANE: f64 = 3.0;
/// A plan has no craft that is more than this many times as large as the one that its stations are laid out for.
const LARGEST: f64 = 1.1;
/// A craft that is under way starts a plan from this many radii behind itself, which is more than the step between two samples of a lane.
const BACK: f64 = 0.5;
/// A craft has reached a point when it is within this share of its radius.
const REACHED: f64 = 0.7;
/// So many plans are worked out, and the one with the fewest moves is taken.
const TRIES: usize = 4;

impl<V: PredictionVector> Group<V> {
    /// Each craft that must get past another which stands on its own goal or pushes back, with that other craft.
    fn standoffs(&self) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        for (rank, index) in (0_u32..).zip(self.ranking.indices()) {
            let (agent, own) = (&self.crafts[index].1, &self.progress[index]);
            if !own.is_moving()
                || own.retreat.is_some()
                || agent.awaits_way
                || !own
                    .age
                    .wrapping_add(rank)
                    .is_multiple_of(LOOK_TICKS[0] << own.plans.min(LOOK_TICKS[1]))
            {
                continue;
            }
            each_touching(&self.tree, &self.crafts, index, &mut |other, toward| {
                let ((member, their_agent), theirs) = (&self.crafts[other], &self.progress[other]);
                let is_opposed = toward.dot(their_agent.preferred) < 0.0;
                let is_deadlocked = is_opposed && own.is_stalled(agent) && theirs.retreat.is_none();
                let resists =
                    theirs.is_there() || (is_opposed && theirs.has_arrived) || is_deadlocked;
                let is_in_the_way = toward.dot(agent.preferred) > 0.0
                    && agent.distance_left > agent.radius + their_agent.radius;
                // In a lane that is all but wide enough, the two get stuck side by side.
                let is_wedged = own.is_stalled(agent)
                    && theirs.is_stalled(their_agent)
                    && agent.preferred.dot(their_agent.preferred) < 0.0;
                if ((resists && is_in_the_way) || is_wedged)
                    && theirs.goal.is_some_and(|goal| Some(goal) != own.goal)
                    && !member.is_holding
                {
                    pairs.push([index, other]);
                }
            });
        }
        pairs
    }

    /// Whether the two crafts of a standoff cannot pass where they are.
    fn is_impasse(&self, terrain: &mut dyn Terrain, pair: [usize; 2]) -> bool {
        let own = &self.crafts[pair[0]].1;
        let across = flat(own.preferred).normalize_or_zero().perp() * (ABREAST * own.radius);
        // A bend seems to have room across its outer corner, so the places of both crafts are tried. If a craft has been cornered, which gives
        // it urgency, or has been wedged for long, then backing away has failed.
        pair.into_iter().any(|index| {
            let agent = &self.crafts[index].1;
            let room = [across, -across]
                .map(|way| terrain.clear_share(index, flat(agent.position), way, agent.radius));
            let progress = &self.progress[index];
            room[0] + room[1] < 1.0
                || progress.urgency > 0
                || progress.stalled > WEDGED * agent.stall_time
        })
    }

    /// Makes a plan for the first standoff that needs one. It takes effect on the next tick.
    pub fn plan_passing(&mut self, terrain: &mut dyn Terrain) {
        let mut pairs = self.standoffs().into_iter();
        let Some(pair) = pairs.find(|&pair| {
            self.progress[pair[1]].passing.is_none() && self.is_impasse(terrain, pair)
        }) else {
            return;
        };
        self.progress[pair[0]].plans += 1;
        let Some((crafts, lanes)) = self.lanes_round(terrain, pair) else {
            return;
        };
        let [starts, goals] =
            [0, 1].map(|end| stations_for(crafts.iter().map(|(_, spots)| &spots[end]).collect()));
        // Each later plan starts from other stations, in case the last one could not be carried out.
        let (count, tried) = (
            lanes.neighbours.len(),
            self.progress[pair[0]].plans as usize,
        );
        let roots = (0..TRIES).map(|attempt| (attempt * count / TRIES + tried * 7) % count);
        let plans = roots.filter_map(|root| solve(&lanes.neighbours, [&starts, &goals], root));
        let Some(plan) = plans
            .min_by_key(Vec::len)
            .map(|visits| stops_of(&visits, &lanes, crafts.len()))
        else {
            return;
        };
        // A craft that need not move is left to itself.
        for (seat, &(index, _)) in crafts
            .iter()
            .enumerate()
            .filter(|&(seat, _)| plan[seat].len() > 1)
        {
            let progress = &mut self.progress[index];
            *progress = Progress {
                goal: progress.goal,
                planned_for: progress.goal,
                anchor: progress.anchor,
                passing: Some(Passing {
                    plan: plan.clone(),
                    seat,
                    reached: 0,
                    idle: 0.0,
                }),
                plans: progress.plans,
                urgency: URGENCY,
                ..Progress::default()
            };
        }
    }

    /// The stations round a standoff, and the crafts that are among them. `None` if no plan could hold both crafts of the `pair`.
    fn lanes_round(
        &self,
        terrain: &mut dyn Terrain,
        pair: [usize; 2],
    ) -> Option<(Vec<(usize, [Spot; 2])>, Stations)> {
        let [own, other] = pair.map(|index| &self.crafts[index].1);
        let (radius, meeting) = (
            own.radius.max(other.radius),
            flat(own.position).midpoint(flat(other.position)),
        );
        let nearby = self
            .crafts
            .iter()
            .filter(|(_, it)| flat(it.position).distance(meeting) < NEARBY * radius);
        let largest = nearby.map(|(_, it)| it.radius).fold(radius, f64::max);
        let radii = [largest]
            .into_iter()
            .chain((largest > LARGEST * radius).then_some(radius));
        let mut sizes = radii.flat_map(|radius| TRIANGLES.map(|triangles| (radius, triangles)));
        sizes.find_map(|(radius, triangles)| {
            // A map has its triangles square across each gap that its crafts might not fit. So this is the map for two crafts abreast.
            let (errand, mut lanes) = (
                Errand {
                    ends: [meeting; 2],
                    within: 0.0,
                    radius: ABREAST * radius,
                    room: radius,
                    discs: &[],
                },
                None,
            );
            terrain.consult(pair[0], errand, &mut |mut charts| {
                lanes = charts.stations(triangles, radius)
            });
            let crafts = self.crafts_in(lanes.as_ref()?, pair[0], radius)?;
            pair.iter()
                .all(|&own| crafts.iter().any(|it| it.0 == own))
                .then_some((crafts, lanes?))
        })
    }

    /// The crafts in some `lanes` that the craft with the index `first` may touch, each with where it is and where it is bound.
    /// `None` if they are too many, or if one is in another plan. The lanes are for crafts of this `radius`.
    fn crafts_in(
        &self,
        lanes: &Stations,
        first: usize,
        radius: f64,
    ) -> Option<Vec<(usize, [Spot; 2])>> {
        let mut crafts = Vec::new();
        for index in self.ranking.indices() {
            let ((member, agent), progress) = (&self.crafts[index], &self.progress[index]);
            let [position, goal] = ends_of(agent);
            let is_free = progress.goal.is_some()
                && !member.is_holding
                && agent.radius <= LARGEST * radius
                && (index == first || member.may_touch(&self.crafts[first].0));
            // Two crafts that are wedged side by side have not passed each other, so each counts as a little way back.
            let back = flat(agent.preferred) * (BACK * agent.radius / agent.cruise);
            let Some(start) = is_free
                .then(|| lanes.locate(position - back))
                .flatten()
                .filter(|it| {
                    it.aside < IN_LANE * radius
                        && it
                            .lengths
                            .iter()
                            .any(|&length| length < 2.0 * IN_LANE * radius)
                })
            else {
                continue;
            };
            if progress.passing.is_some()
                || crafts.len() == MOST_CRAFTS.min(lanes.neighbours.len() / 2)
            {
                return None;
            }
            // A craft whose goal is beyond the lanes is bound for the last of its way that is within them.
            let end = match &progress.way {
                Way::Route(route, next) => lanes.last_of(
                    route
                        .points(*next)
                        .chain(route.relay.is_none().then_some(goal)),
                ),
                Way::Straight => {
                    lanes.last_of((1..=16).map(|step| position.lerp(goal, f64::from(step) / 16.0)))
                }
                Way::None(_) => None,
            };
            let end = if progress.is_there() {
                lanes.locate(goal)
            } else {
                end
            };
            crafts.push((index, [start, end.or_else(|| lanes.locate(position))?]));
        }
        Some(crafts)
    }

    /// Moves each craft that is in a plan on along its stops, and lets it go after the last of them.
    pub fn guide_passing(&mut self, tick: f64) {
        let mut seated: Vec<_> = self
            .ranking
            .indices()
            .filter_map(|index| Some((index, self.progress[index].passing.clone()?)))
            .collect();
        while let Some(plan) = seated.first().map(|(_, own)| own.plan.clone()) {
            let crafts: Vec<_> = seated
                .extract_if(.., |(_, own)| Arc::ptr_eq(&own.plan, &plan))
                .collect();
            // No craft waits for one that has left the plan.
            let mut made = vec![usize::MAX; plan.len()];
            crafts
                .iter()
                .for_each(|(_, own)| made[own.seat] = own.reached / 2);
            let is_stuck = crafts
                .iter()
                .all(|(index, own)| own.idle > PATIENCE * self.crafts[*index].1.stall_time);
            for (index, _) in crafts {
                let (agent, progress) = (&mut self.crafts[index].1, &mut self.progress[index]);
                let Some(own) = progress
                    .passing
                    .as_mut()
                    .filter(|own| !is_stuck && made[own.seat] < plan[own.seat].len())
                else {
                    progress.stop_passing();
                    continue;
                };
                let (position, stops) = (flat(agent.position), &plan[own.seat]);
                let is_open =
                    |stop: &&Stop| stop.after.is_none_or(|(seat, count)| made[seat] >= count);
                let open = 2
                    * (own.reached / 2
                        + stops[own.reached / 2..]
                            .iter()
                            .take(3)
                            .take_while(is_open)
                            .count());
                let point = |number: usize| stops[number / 2].points[number % 2];
                while own.reached < open
                    && point(own.reached).distance(position) < REACHED * agent.radius
                {
                    (own.reached, own.idle) = (own.reached + 1, 0.0);
                }
                let next = own.reached.min(open - 1);
                let beyond: f64 = (next + 1..open)
                    .map(|number| point(number).distance(point(number - 1)))
                    .sum();
                agent.head(
                    wide(point(next) - position),
                    point(next).distance(position) + beyond,
                    tick,
                );
                agent.narrow_margin(0.0);
                if own.reached == open {
                    progress.stalled = 0.0;
                }
            }
        }
    }
}

/// A station of its own for each of some `spots`. The sum of the squared lengths is kept low, so the spots of one lane stay in their order.
fn stations_for(spots: Vec<&Spot>) -> Vec<usize> {
    let count = spots.first().map_or(0, |spot| spot.lengths.len());
    // The stations past the last spot's are free.
    let (mut stations, mut has_improved): (Vec<_>, _) = ((0..count).collect(), true);
    let cost = |spot: usize, station: usize| {
        spots
            .get(spot)
            .map_or(0.0, |it| it.lengths[station].powi(2))
    };
    while core::mem::take(&mut has_improved) {
        for (one, other) in
            (0..spots.len()).flat_map(|one| (one + 1..count).map(move |other| (one, other)))
        {
            let [ours, theirs] = [stations[one], stations[other]];
            if cost(one, theirs) + cost(other, ours) < cost(one, ours) + cost(other, theirs) {
                stations.swap(one, other);
                has_improved = true;
            }
        }
    }
    stations.truncate(spots.len());
    stations
}

/// The stops of each of this many `seats`, from the `visits` of a plan for some `lanes`.
fn stops_of(visits: &[Visit], lanes: &Stations, seats: usize) -> Arc<[Vec<Stop>]> {
    let (mut stops, mut places) = (vec![Vec::new(); seats], vec![None; seats]);
    let mut last_at = vec![None; lanes.neighbours.len()];
    for &Visit { pebble, station } in visits {
        let from = places[pebble].replace(station).unwrap_or(station);
        stops[pebble].push(Stop {
            points: lanes.way([from, station]),
            after: last_at[station],
        });
        last_at[station] = Some((pebble, stops[pebble].len() + 1));
    }
    stops.into()
}
