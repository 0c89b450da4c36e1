//! Guides crafts through a plan from `passing.rs`. Each goes from station to station at its own pace, and enters one only when the craft
//! before it has gone on.

use std::sync::Arc;

use bevy_math::DVec2;

use super::group::Group;
use super::pebbles::Visit;
use super::progress::Stop;
use super::routes::Stations;
use super::standoffs::ABREAST;
use super::wayfinding::{flat, wide};
use crate::geometry::PredictionVector;

/// A plan is dropped if none of its crafts has got anywhere for this many times its stall time.
const PATIENCE: f32 = 5.0;
/// A craft has reached a point when it is within this share of its radius.
const REACHED: f64 = 0.7;

impl<V: PredictionVector> Group<V> {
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
            let unplaced = crafts.iter().filter(|(_, own)| own.reached == 0);
            let unplaced: Vec<_> = unplaced
                .map(|&(index, _)| flat(self.crafts[index].1.position))
                .collect();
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
                let offset = point(next) - position;
                // It makes room for a craft that has yet to leave its first station, and that it might otherwise pin in a corner.
                let is_taken =
                    |other: &DVec2| other.distance(point(0)) < offset.length().min(agent.radius);
                match own.reached == 0 && unplaced.iter().any(is_taken) {
                    true => agent.head(
                        wide(-offset),
                        (ABREAST * agent.radius - offset.length()).max(0.0),
                        tick,
                    ),
                    false => agent.head(wide(offset), offset.length() + beyond, tick),
                }
                agent.narrow_margin(0.0);
                if own.reached == open {
                    progress.stalled = 0.0;
                }
            }
        }
    }
}

/// The stops of each of this many `seats`, from the `visits` of a plan for some `lanes`.
pub(super) fn stops_of(visits: &[Visit], lanes: &Stations, seats: usize) -> Arc<[Vec<Stop>]> {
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
