//! Finds threats on a truncated tick, whose predictions are no guide.
//!
//! Open threats are all tested. Then each watcher searches the tree within a small budget. Those that
//! run into a crowd, and touch nothing in it, share a large one.

use core::ops::Range;

use bevy_ecs::prelude::*;

use super::list::Threat;
use super::lookout::Lookout;
use crate::bodies::{BodyRecord, BodyView};
use crate::geometry::PredictionVector;
use crate::narrow_phase;
use crate::scene::Sight;

/// The watchers share this many threats, and those in a crowd this many nodes of the tree...
const SHARED_BUDGET: usize = 100_000;
/// ...but each may have this many of them.
const LEAST_THREATS: usize = 8;
const LEAST_BREADTH: usize = 32;
/// How many piles are remembered, by one body each, so that the rest of a pile needs no search.
const PILES: usize = 8;

/// `watchers` are the entities that stand for a body.
pub(super) fn search<V: PredictionVector>(lookout: &mut Lookout<V>, watchers: Vec<Entity>) {
    let mut search = Search {
        most: (SHARED_BUDGET / watchers.len().max(1)).max(LEAST_THREATS),
        piles: Vec::new(),
        slots: Vec::new(),
        found: Vec::new(),
    };
    let mut in_doubt = Vec::new();
    for watcher in watchers {
        let first = lookout.tracker.noted().len();
        if !search.run(lookout, watcher, 0..0, LEAST_BREADTH) {
            in_doubt.push((watcher, first..lookout.tracker.noted().len()));
        }
    }
    let breadth = SHARED_BUDGET / in_doubt.len().max(1);
    if breadth > LEAST_BREADTH {
        search.piles.clear();
        for (watcher, noted) in in_doubt {
            search.run(lookout, watcher, noted, breadth);
        }
    }
}

struct Search<'a, V: PredictionVector> {
    /// How many new threats a watcher takes.
    most: usize,
    piles: Vec<BodyView<'a, V>>,
    slots: Vec<u32>,
    found: Vec<Threat>,
}

impl<'a, V: PredictionVector> Search<'a, V> {
    /// Lists the threats of one watcher, and returns whether the soonest is sure to be among them,
    /// or it is in a pile. `noted` tells which threats an earlier run has listed for it.
    fn run(
        &mut self,
        lookout: &mut Lookout<'a, V>,
        watcher: Entity,
        noted: Range<usize>,
        breadth: usize,
    ) -> bool {
        let (scene, bodies) = (&lookout.latest.scene, &lookout.latest.bodies);
        let noted = lookout.tracker.noted()[noted]
            .iter()
            .map(|(_, threat)| threat.other);
        let mut open: Vec<_> = lookout.tracker.open_to(watcher).chain(noted).collect();
        open.sort_unstable();
        open.dedup();
        let open: Vec<_> = open
            .into_iter()
            .filter_map(|other| bodies.get(other))
            .collect();
        let taken = open.len();
        for own in bodies.covered_by(watcher) {
            self.found
                .extend(open.iter().filter_map(|&other| lookout.test(own, other)));
        }
        let open = self.found.len();
        let is_now = |threat: &Threat| threat.time == 0.0;
        let was_touching = self.found.iter().any(is_now);

        let (mut is_whole, mut is_in_pile) = (true, false);
        for own in bodies.covered_by(watcher) {
            let touches = |other: &BodyView<V>| narrow_phase::gap(own, *other) <= 0.0;
            if let Some(pile) = self.piles.iter().copied().find(touches) {
                (is_whole, is_in_pile) = (false, true);
                if !was_touching {
                    self.found.extend(lookout.test(own, pile));
                }
                continue;
            }
            // A margin has no part in a threat.
            let record = &BodyRecord {
                margin: 0.0,
                ..*own
            };
            let flow = scene.near(
                BodyView { record, ..own },
                Sight::Own,
                0.0,
                breadth,
                &mut self.slots,
            );
            let others = self.slots.iter().map(|&slot| bodies.view(slot));
            is_whole &= flow.is_continue();
            if flow.is_break() && others.clone().filter(touches).count() >= LEAST_THREATS {
                is_in_pile = true;
                self.piles.insert(0, own);
                self.piles.truncate(PILES);
            }
            self.found
                .extend(others.filter_map(|other| lookout.test(own, other)));
        }

        let rank = |it: &Threat| (it.time.to_bits(), bodies.rank(it.other), it.own);
        let mut new = self.found.split_off(open);
        new.sort_unstable_by_key(|it| (it.other, it.time.to_bits()));
        new.dedup_by_key(|it| it.other);
        new.sort_unstable_by_key(rank);
        // A search that broke off finds others each time, which must not add up.
        let room = self.most.saturating_sub(if is_whole { 0 } else { taken });
        let is_soonest = |new: &Threat| self.found.iter().all(|open| new.time < open.time);
        new.truncate(room.max(new.first().is_some_and(is_soonest).into()));
        self.found.append(&mut new);
        self.found.sort_unstable_by_key(rank);
        // Nothing is sooner than an overlap.
        let is_sure = is_whole || is_in_pile || self.found.first().is_some_and(is_now);
        for threat in self.found.drain(..) {
            lookout.tracker.note(watcher, threat);
        }
        is_sure
    }
}
