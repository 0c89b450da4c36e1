//! Decides which structure holds the balls of scenery.
//!
//! Among the straight bodies, the cache of pairs makes such balls cheap for the crafts that fly through them. But each ball then
//! adds to the upkeep of that cache. *Parked* in the tree of scenery they need no upkeep, and each craft near them needs a search.

use super::scenery::is_far;
use crate::geometry::PredictionVector;
use crate::shape::Aabb;
use crate::world::store::BodyStore;

/// Fewer balls than this cost too little to be worth parking.
const FEWEST: usize = 512;
/// A search of the tree costs as much as the upkeep of about this many balls. Parked balls stay until searches cost twice that.
const BALLS_PER_SEARCH: usize = 16;
/// The choice is made again after this many ticks.
const TICKS: u32 = 256;

#[derive(Default)]
pub(super) struct Parking {
    ticks_left: u32,
    /// How many balls and how many other bodies there were at the last choice. It is made again if either doubles or halves.
    counts: [usize; 2],
}

impl Parking {
    pub fn update<V: PredictionVector>(&mut self, bodies: &mut BodyStore<V>) {
        let (balls, are_parked) = bodies.parking();
        let counts = [balls, bodies.unfixed() - if are_parked { 0 } else { balls }];
        self.ticks_left = self.ticks_left.saturating_sub(1);
        if self.ticks_left > 0
            && (0..2)
                .all(|kind| (self.counts[kind] / 2..=2 * self.counts[kind]).contains(&counts[kind]))
        {
            return;
        }
        (self.ticks_left, self.counts) = (TICKS, counts);
        let near = || {
            let bounds = bodies
                .still_balls()
                .map(|slot| bodies.view(slot as u32).aabb())
                .fold(Aabb::EMPTY, Aabb::union);
            let others = bodies.unkept_slots().map(|slot| bodies.view(slot));
            others
                .filter(|body| !is_far(bounds, &body.ball, [0.0, body.horizon]))
                .count()
        };
        let parks =
            balls >= FEWEST && near() * BALLS_PER_SEARCH < balls * (1 + usize::from(are_parked));
        bodies.park_balls(parks);
    }
}
