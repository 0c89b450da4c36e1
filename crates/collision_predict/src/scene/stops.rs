//! When each craft that stops at an impact does so.
//!
//! A craft stops at its first impact with something that is still there, which may itself be a craft that
//! stops. So the question goes back through ever earlier impacts, and each answer is remembered.

use bevy_ecs::entity::{Entity, EntityHashMap};

use super::search::{Scene, Sight};
use crate::bodies::{BodyRecord, BodyView};
use crate::geometry::{Impact, PredictionVector};
use crate::narrow_phase::{self, Budget};
use crate::predictions::{PredictedCollision, PredictedNearMiss};

/// The search for stops gives up after this many pairs, and this many more for each body.
const MOST_PAIRS: usize = 1_000_000;
const PAIRS_PER_BODY: usize = 16;

#[derive(Clone, Copy)]
enum Known {
    /// At this time, on an impact of these two bodies.
    Stops(f32, [Entity; 2]),
    /// Not before this time.
    Lasts(f32),
}

/// A craft whose stop before some time is being sought, with its impacts that are still to be settled, latest first.
struct Open<'a, V: PredictionVector> {
    craft: Entity,
    until: f32,
    impacts: Vec<(f32, Entity, BodyView<'a, V>)>,
}

pub(crate) struct Stops<'a, V: PredictionVector> {
    scene: &'a Scene<V>,
    /// A craft, or scenery, that is taken not to be there.
    left_out: Option<Entity>,
    /// Whether every impact within a craft's own horizon is [noted](Self::settle) before it matters.
    is_fed: bool,
    known: EntityHashMap<Known>,
    pairs_left: usize,
    budget: Budget,
    /// Whether the work ran out, so that a stop may have been missed.
    pub is_in_doubt: bool,
}

impl<'a, V: PredictionVector> Stops<'a, V> {
    pub fn new(scene: &'a Scene<V>, left_out: Option<Entity>) -> Self {
        Self {
            scene,
            left_out,
            is_fed: false,
            known: EntityHashMap::default(),
            pairs_left: MOST_PAIRS + PAIRS_PER_BODY * scene.bodies.len(),
            budget: Budget::default(),
            is_in_doubt: false,
        }
    }

    /// Drops what comes after a stop from a tick's predictions, which are soonest first. `is_whole` tells whether
    /// they are all there are. Returns whether any stop is in doubt.
    pub fn settle(
        scene: &'a Scene<V>,
        is_whole: bool,
        collisions: &mut Vec<PredictedCollision<V>>,
        near_misses: &mut Vec<PredictedNearMiss>,
    ) -> bool {
        let mut stops = Self {
            is_fed: is_whole,
            ..Self::new(scene, None)
        };
        let views = |a, b| scene.bodies.get(a).zip(scene.bodies.get(b));
        collisions.retain(|hit| {
            views(hit.a, hit.b).is_some_and(|(a, b)| {
                let is_kept = stops.both_last(a, b, hit.impact.time);
                for (own, other) in [(a, b), (b, a)] {
                    if is_kept && Self::is_stopped_by(own, other, &hit.impact) {
                        stops.note(own, other, hit.impact.time);
                    }
                }
                is_kept
            })
        });
        near_misses.retain(|miss| {
            views(miss.a, miss.b).is_some_and(|(a, b)| stops.both_last(a, b, miss.approach.time))
        });
        stops.is_in_doubt
    }

    /// Whether an impact is of the kind that stops the craft of `own`.
    pub fn is_stopped_by(own: BodyView<V>, other: BodyView<V>, impact: &Impact<V>) -> bool {
        own.rules().stops_at_impact && !other.rules().stops_nothing && impact.closing_speed > 0.0
    }

    fn note(&mut self, own: BodyView<V>, other: BodyView<V>, time: f32) {
        let known = self
            .known
            .entry(Self::craft_of(own))
            .or_insert(Known::Lasts(0.0));
        if let Known::Lasts(_) = known {
            *known = Known::Stops(time, [own.entity, other.entity]);
        }
    }

    /// Whether both are still there at a time when they meet.
    pub fn both_last(&mut self, a: BodyView<V>, b: BodyView<V>, time: f32) -> bool {
        self.lasts_until(a, b.entity, time) == time && self.lasts_until(b, a.entity, time) == time
    }

    /// `until`, or when `body` stops if that is sooner, unless it stops at its own impact with `partner`.
    #[inline]
    pub fn lasts_until(&mut self, body: BodyView<V>, partner: Entity, until: f32) -> f32 {
        if !body.rules().stops_at_impact {
            return until;
        }
        let craft = Self::craft_of(body);
        self.seek(craft, until);
        match self.known.get(&craft) {
            Some(&Known::Stops(time, pair)) if pair != [body.entity, partner] => time.min(until),
            _ => until,
        }
    }

    fn craft_of(body: BodyView<V>) -> Entity {
        body.extras
            .map_or(body.entity, |extras| extras.course.craft)
    }

    fn is_settled(&self, craft: Entity, until: f32) -> bool {
        let is_seen = |own: BodyView<V>| until <= own.horizon;
        match self.known.get(&craft) {
            Some(Known::Stops(..)) => true,
            Some(&Known::Lasts(time)) if until <= time => true,
            _ => until == 0.0 || (self.is_fed && self.scene.bodies.covered_by(craft).all(is_seen)),
        }
    }

    /// Finds out whether a craft stops before `until`. Each craft on the stack waits on a strictly earlier time.
    fn seek(&mut self, craft: Entity, until: f32) {
        if self.is_settled(craft, until) {
            return;
        }
        let mut stack = vec![self.open(craft, until)];
        while let Some(top) = stack.last_mut() {
            let Some(&(time, own, other)) = top.impacts.last() else {
                self.known
                    .entry(top.craft)
                    .and_modify(|known| {
                        if let Known::Lasts(time) = known {
                            *time = time.max(top.until);
                        }
                    })
                    .or_insert(Known::Lasts(top.until));
                stack.pop();
                continue;
            };
            if other.rules().stops_at_impact && !self.is_settled(Self::craft_of(other), time) {
                let earlier = self.open(Self::craft_of(other), time);
                stack.push(earlier);
            } else if self.lasts_until(other, own, time) == time {
                self.known
                    .insert(top.craft, Known::Stops(time, [own, other.entity]));
                stack.pop();
            } else {
                top.impacts.pop();
            }
        }
    }

    fn open(&mut self, craft: Entity, until: f32) -> Open<'a, V> {
        let (
            Scene {
                bodies, settings, ..
            },
            mut impacts,
            mut slots,
        ) = (self.scene, Vec::new(), Vec::new());
        for own in bodies
            .covered_by(craft)
            .filter(|own| own.rules().stops_at_impact)
        {
            self.is_in_doubt |= self.pairs_left == 0;
            if self.pairs_left == 0 {
                break;
            }
            let record = BodyRecord {
                horizon: until,
                margin: 0.0,
                ..*own
            };
            let own = BodyView {
                record: &record,
                ..own
            };
            let _ = self
                .scene
                .near(own, Sight::Own, 0.0, usize::MAX, &mut slots);
            self.pairs_left = self.pairs_left.saturating_sub(slots.len());
            for other in slots.iter().map(|&slot| bodies.view(slot)) {
                let is_left_out = self
                    .left_out
                    .is_some_and(|host| bodies.crafts.stands_for(host, other.entity));
                if is_left_out || !own.pairs_with(other) {
                    continue;
                }
                match narrow_phase::impact([own, other], until, settings, &mut self.budget) {
                    Ok(Some((impact, _)))
                        if impact.time < until && Self::is_stopped_by(own, other, &impact) =>
                    {
                        impacts.push((impact.time, own.entity, other));
                    }
                    Ok(_) => {}
                    Err(_) => self.is_in_doubt = true,
                }
            }
        }
        impacts.sort_by_key(|&(time, own, other)| {
            core::cmp::Reverse((time.to_bits(), bodies.rank(own), bodies.rank(other.entity)))
        });
        Open {
            craft,
            until,
            impacts,
        }
    }
}
