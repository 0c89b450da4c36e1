//! Lets crafts get past each other in lanes where there is no room for two abreast.
//!
//! When two crafts stand off, all the crafts in the lanes round them get one plan from `pebbles.rs`, which `stops.rs` carries out.

use super::group::Group;
use super::pebbles::{Pebble, solve};
use super::progress::{Passing, Progress, Way};
use super::routes::{Errand, Spot, Stations};
use super::standoffs::ABREAST;
use super::stops::stops_of;
use super::wayfinding::{Terrain, ends_of, flat};
use crate::geometry::PredictionVector;
use crate::support::sort::sort_by;

/// A craft in a plan goes before any that has only been cornered, which could never gain so much urgency that way.
const URGENCY: u32 = 1 << 16;
/// A plan covers the first of these many triangles, which is a maze of some 20 by 20 tiles. If that holds too many crafts, it covers the next.
const TRIANGLES: [usize; 3] = [512, 160, 48];
/// If most of those triangles are single lanes, a plan covers this many instead. That is a maze of some 60 by 60 tiles.
const MAZE_TRIANGLES: usize = 4096;
/// A plan has at most the first of these many crafts, since a crowd that has room sorts itself out sooner by backing away. In a maze of single
/// lanes it has at most the second.
const MOST_CRAFTS: [usize; 2] = [24, 256];
/// If no plan is found, its crafts wait for the first of these many stall times before they ask again, and for the second for each of them.
const WAIT: [f32; 2] = [4.0, 0.5];
/// The stations are laid out for the largest craft within this many radii of a standoff, if they can be.
const NEARBY: f64 = 24.0;
/// A craft is in a lane if it is within this many radii of the lane's middle, and within twice that of a station.
const IN_LANE: f64 = 3.0;
/// A plan has no craft that is more than this many times as large as the one that its stations are laid out for.
const LARGEST: f64 = 1.1;
/// A craft that is under way starts a plan from this many radii behind itself, which is more than the step between two samples of a lane.
const BACK: f64 = 0.5;

impl<V: PredictionVector> Group<V> {
    /// Makes a plan for the first standoff that needs one. It takes effect on the next tick.
    pub fn plan_passing(&mut self, terrain: &mut dyn Terrain) {
        let Some(pair) = self.first_impasse(terrain) else {
            return;
        };
        let own = &mut self.progress[pair[0]];
        (own.plans, own.is_barred) = (own.plans + 1, false);
        // Each later plan is a different one, in case the last could not be carried out.
        let (attempt, mut widest) = (own.plans as usize, None);
        let found = self.layouts(terrain, pair).find_map(|(crafts, lanes)| {
            let Some(visits) = self
                .pebbles_of(&crafts, &lanes)
                .and_then(|it| solve(&lanes.neighbours, &it, attempt))
            else {
                // The lanes of a larger craft may hide a way that these two have.
                widest.take_if(|(_, old): &mut (_, Stations)| old.radius > lanes.radius);
                widest.get_or_insert((crafts, lanes));
                return None;
            };
            Some((stops_of(&visits, &lanes, crafts.len()), crafts))
        });
        let Some((plan, crafts)) = found else {
            return widest.map_or((), |(crafts, lanes)| self.give_up(pair, &crafts, &lanes));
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

    /// Has the `crafts` of some `lanes` wait before they ask for a plan again. If no two could pass anywhere, those that have stalled are barred.
    /// If the lanes lead elsewhere, the first craft of the `pair` looks for another way.
    fn give_up(&mut self, pair: [usize; 2], crafts: &[(usize, [Spot; 2])], lanes: &Stations) {
        if !lanes.is_closed {
            let own = &mut self.progress[pair[0]];
            (own.shunned, own.planned_for) =
                (Some(Box::new(flat(self.crafts[pair[1]].1.position))), None);
        }
        let mut radii: Vec<_> = crafts.iter().map(|it| self.crafts[it.0].1.radius).collect();
        sort_by(&mut radii, f64::total_cmp);
        let is_hopeless = lanes.is_closed && lanes.single_share(radii.iter().take(2).sum()) == 1.0;
        for &(index, _) in crafts {
            let (agent, progress) = (&self.crafts[index].1, &mut self.progress[index]);
            progress.wait = (WAIT[0] + WAIT[1] * crafts.len() as f32) * agent.stall_time;
            progress.is_barred =
                is_hopeless && progress.is_under_way() && progress.is_stalled(agent);
        }
    }

    /// The `crafts` of a plan as pebbles. Those that share a goal are of one kind. `None` if the `lanes` have too few stations.
    fn pebbles_of(&self, crafts: &[(usize, [Spot; 2])], lanes: &Stations) -> Option<Vec<Pebble>> {
        if crafts.len() > lanes.neighbours.len() {
            return None;
        }
        let [starts, goals] =
            [0, 1].map(|end| stations_for(crafts.iter().map(|(_, spots)| &spots[end]).collect()));
        let goal = |seat: usize| self.progress[crafts[seat].0].goal;
        let pebble = |seat: usize| Pebble {
            start: starts[seat],
            goal: goals[seat],
            kind: (0..seat).find(|&it| goal(it) == goal(seat)).unwrap_or(seat),
        };
        Some((0..crafts.len()).map(pebble).collect())
    }

    /// The layouts of stations round a standoff that hold both crafts of its `pair`, widest first. Each comes with the crafts that are in it.
    fn layouts(
        &self,
        terrain: &mut dyn Terrain,
        pair: [usize; 2],
    ) -> impl Iterator<Item = (Vec<(usize, [Spot; 2])>, Stations)> {
        let [own, other] = pair.map(|index| &self.crafts[index].1);
        let (radius, meeting) = (
            own.radius.max(other.radius),
            flat(own.position).midpoint(flat(other.position)),
        );
        // A plan may have stalled on a large craft that was further off.
        let reach = if self.progress[pair[0]].plans.is_multiple_of(2) {
            f64::INFINITY
        } else {
            NEARBY * radius
        };
        let nearby = self.crafts.iter().filter(|(member, it)| {
            flat(it.position).distance(meeting) < reach && member.may_touch(&self.crafts[pair[0]].0)
        });
        let largest = nearby.map(|(_, it)| it.radius).fold(radius, f64::max);
        let radii = [largest]
            .into_iter()
            .chain((largest > LARGEST * radius).then_some(radius));
        let discs = self.discs_of(pair[0], |other| self.crafts[other].0.is_holding);
        let sizes = radii.flat_map(|radius| TRIANGLES.map(|triangles| (radius, triangles)));
        sizes
            .filter_map(move |(radius, triangles)| {
                // A map has its triangles square across each gap that its crafts might not fit. So this is the map for two crafts abreast.
                let errand = Errand {
                    ends: [meeting; 2],
                    within: 0.0,
                    radius: ABREAST * radius,
                    room: radius,
                    discs: &discs,
                };
                let mut lay_out = |triangles: usize| {
                    let mut lanes = None;
                    terrain.consult(pair[0], errand, &mut |mut charts| {
                        lanes = charts.stations(triangles, radius, triangles == MAZE_TRIANGLES)
                    });
                    let lanes = lanes?;
                    let is_maze = lanes.single_share(ABREAST * radius) > 0.5;
                    let crafts =
                        self.crafts_in(&lanes, pair[0], radius, MOST_CRAFTS[usize::from(is_maze)])?;
                    let has_both = pair.iter().all(|&own| crafts.iter().any(|it| it.0 == own));
                    has_both.then_some(((crafts, lanes), is_maze))
                };
                let (near, is_maze) = lay_out(triangles)?;
                let whole = (is_maze && triangles == TRIANGLES[0] && near.1.is_cut)
                    .then(|| lay_out(MAZE_TRIANGLES));
                Some(whole.flatten().map(|it| it.0).into_iter().chain([near]))
            })
            .flatten()
    }

    /// The crafts in some `lanes` that the craft with the index `first` may touch, each with where it is and where it is bound.
    /// `None` if they are more than the `most`, or if one is in another plan. The lanes are for crafts of this `radius`.
    fn crafts_in(
        &self,
        lanes: &Stations,
        first: usize,
        radius: f64,
        most: usize,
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
            if progress.passing.is_some() || crafts.len() == most {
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
