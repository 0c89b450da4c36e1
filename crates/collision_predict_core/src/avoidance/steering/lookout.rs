//! Finds the bodies that do not steer and are near a craft's present course or its preferred one.
//!
//! Either each craft searches for such bodies, or each such body searches the k-d tree of crafts, whichever takes fewer searches.
//! Both ways only give candidates, in a fixed order, so the chosen velocities are the same. Fixed shapes are always found by the
//! crafts.

use core::ops::ControlFlow;

use bevy_math::{DVec3, Vec3};

use super::agent::Agent;
use super::members::{Craft, Member};
use super::neighbours::KdTree;
use crate::geometry::{Body, PredictionVector, WideVector};
use crate::index::Filter;
use crate::motion::{Chord, Path, Relative};
use crate::support::completeness::Completeness;
use crate::support::id::Id;
use crate::support::sort::sort_by_key;
use crate::world::search::Scene;
use crate::world::search::Sight;
use crate::world::store::{BodyRecord, BodyView};

/// A search follows at most this many nodes on each level of a tree. Only a pile has more.
const BREADTH: usize = 512;
/// A body's path is halved at most this often, and the body searches once for each of the up to 64 chords.
const HALVINGS: u32 = 6;
/// Once the bodies' searches have tested this many pairs per craft, it is quicker to let the crafts search after all.
const MOST_PER_CRAFT: usize = 256;

/// What one tick knows about the bodies that do not steer.
#[derive(Default)]
pub(super) struct Lookout {
    /// By slot: whether it is a body of a craft that steers.
    steers: Vec<bool>,
    /// How many bodies neither steer nor are fixed shapes.
    others: usize,
    /// What those bodies' searches found: the index of a craft and the slot of a body near it, sorted.
    pairs: Vec<(u32, u32)>,
    /// Whether the crafts do the searching, in which case `pairs` is not used.
    crafts_ask: bool,
}

impl Lookout {
    /// Starts a tick in which the crafts of these `ids` steer.
    pub fn begin<V: PredictionVector>(&mut self, scene: &Scene<V>, ids: impl Iterator<Item = Id>) {
        let bodies = &scene.bodies;
        self.steers.clear();
        self.steers.resize(bodies.records().len(), false);
        self.others = bodies.unfixed();
        let parts = ids.flat_map(|id| bodies.crafts.members(id));
        for slot in parts.filter_map(|part| bodies.slot(part)) {
            self.others -= usize::from(
                !core::mem::replace(&mut self.steers[slot], true)
                    && !bodies.kind(slot as u32).is_fixed(),
            );
        }
    }

    /// Decides who searches on this tick, and runs the bodies' searches if they do.
    pub fn update<V: PredictionVector>(
        &mut self,
        scene: &Scene<V>,
        tree: &KdTree,
        crafts: &[Craft<V::Wide>],
    ) {
        self.pairs.clear();
        self.crafts_ask = self.others > crafts.len()
            || scene.bodies.wrap.is_on()
            || (self.others > 0 && tree.places.is_some())
            || (self.others > 0 && self.let_others_ask(scene, tree, crafts).is_break());
        self.pairs.sort_unstable();
        self.pairs.dedup();
    }

    /// Fills `pairs`. Breaks if that takes too long, or if a body's path is not known far enough.
    fn let_others_ask<V: PredictionVector>(
        &mut self,
        scene: &Scene<V>,
        tree: &KdTree,
        crafts: &[Craft<V::Wide>],
    ) -> ControlFlow<()> {
        let most = |of: fn(&Agent<V::Wide>) -> f64| {
            crafts
                .iter()
                .map(|(_, agent)| of(agent))
                .fold(0.0, f64::max)
        };
        let (horizon, alert_distance) = (most(|agent| agent.horizon), most(Agent::alert_distance));
        let mut looks = 0;
        let (bodies, still) = (&scene.bodies, Path::straight(V::Wide::default()));
        for slot in (0..self.steers.len() as u32)
            .filter(|&slot| !self.steers[slot as usize] && !bodies.kind(slot).is_fixed())
        {
            let other = bodies.view(slot);
            if other.is_vacant() {
                continue;
            }
            let until = f64::from(
                other.lasts_until(
                    scene
                        .bodies
                        .settings
                        .on_curves(other.horizon)
                        .max(horizon as f32),
                ),
            );
            let (path, radius) = (other.path(until), f64::from(other.ball.radius));
            if path.known_until() < until || looks > MOST_PER_CRAFT * crafts.len() {
                return ControlFlow::Break(());
            }
            let relative = Relative::new(&still, &path, other.ball.position.widen());
            relative.chords(
                [0.0, until],
                HALVINGS,
                &|_| radius + alert_distance,
                &mut |chord, [from, until]| {
                    let is_near = |ends: [V::Wide; 2], reach: f64| {
                        let seen = Chord {
                            from: chord.from - ends[0],
                            to: chord.to - ends[1],
                            ..chord
                        };
                        seen.distance() <= (chord.pad + radius + reach) * (1.0 + 1e-5)
                    };
                    let is_worth_a_look = |[low, high]: [Vec3; 2], speed: f32| {
                        let [low, high]: [DVec3; 2] = [low.as_dvec3(), high.as_dvec3()];
                        let rounding =
                            low.abs().max(high.abs()).max_element() * 4.0 * f64::from(f32::EPSILON);
                        let reach = low.distance(high) / 2.0
                            + rounding
                            + alert_distance
                            + f64::from(speed) * until;
                        is_near([V::Wide::from_3d(low.midpoint(high)); 2], reach)
                    };
                    tree.select(&is_worth_a_look, &mut |profile| {
                        let index = profile.index as usize;
                        let agent = &crafts[index].1;
                        looks += 1;
                        let along = |velocity: V::Wide| {
                            [from, until].map(|time| agent.position + velocity * time)
                        };
                        let reach = agent.radius + agent.alert_distance();
                        if is_near(along(agent.velocity()), reach)
                            || is_near(along(agent.preferred), reach)
                        {
                            self.pairs.push((index as u32, slot));
                        }
                    });
                },
            );
        }
        ControlFlow::Continue(())
    }

    /// Whether the body in a `slot` belongs to a craft that steers.
    pub fn steers(&self, slot: u32) -> bool {
        self.steers[slot as usize]
    }

    /// Whether the scene has any body that does not steer.
    pub fn has_any<V: PredictionVector>(&self, scene: &Scene<V>) -> bool {
        self.others > 0 || !scene.scenery.is_empty()
    }

    /// Fills `slots` with the candidates for the craft with this `index`. The result tells whether there were too many to list.
    pub fn around<V: PredictionVector>(
        &self,
        scene: &Scene<V>,
        index: usize,
        member: &Member,
        agent: &Agent<V::Wide>,
        slots: &mut Vec<u32>,
    ) -> Completeness {
        slots.clear();
        // A craft that has a route heeds a wall only when that is near.
        let is_short_sighted = agent.finds_way && !member.is_overpowered && !self.crafts_ask;
        let courses = if is_short_sighted {
            &[V::Wide::default()][..]
        } else {
            &[agent.velocity(), agent.preferred]
        };
        let mut completeness = Completeness::Whole;
        for &velocity in courses {
            let ball = Body::new(
                V::narrow(agent.position),
                V::narrow(velocity),
                ((agent.radius
                    + if is_short_sighted {
                        agent.wall_distance()
                    } else {
                        agent.alert_distance()
                    })
                    * (1.0 + 1e-5)) as f32,
            );
            let sight = if member.has_own_horizon {
                Sight::Own
            } else {
                Sight::Mutual
            };
            completeness |= self.search(
                scene,
                member,
                (ball, agent.horizon as f32, sight),
                self.crafts_ask,
                slots,
            );
        }
        if member.is_overpowered {
            let mut on_curve = Vec::new();
            for own in scene.bodies.covered_by(member.id) {
                let near = own.widened(agent.alert_distance() as f32, |own| {
                    scene.near(own, Sight::Mutual, 0.0, BREADTH, &mut on_curve)
                });
                completeness |= near;
                slots.append(&mut on_curve);
            }
        }
        if !self.crafts_ask {
            let first = self.pairs.partition_point(|pair| (pair.0 as usize) < index);
            slots.extend(
                self.pairs[first..]
                    .iter()
                    .take_while(|pair| pair.0 as usize == index)
                    .map(|pair| pair.1),
            );
        }
        self.put_in_order(scene, slots);
        completeness
    }

    /// Whether any body neither steers nor is fixed.
    pub fn has_movers(&self) -> bool {
        self.others > 0
    }

    /// Lists the candidates for a `ball` that flies for so many `seconds`.
    pub fn along<V: PredictionVector>(
        &self,
        scene: &Scene<V>,
        member: &Member,
        ball: Body<V>,
        (seconds, sight): (f32, Sight),
        slots: &mut Vec<u32>,
    ) -> Completeness {
        slots.clear();
        let completeness = self.search(
            scene,
            member,
            (ball, seconds, sight),
            self.others > 0,
            slots,
        );
        self.put_in_order(scene, slots);
        completeness
    }

    /// Adds the candidates for a flying `ball` to `slots`. Unless `with_unfixed` is set, only fixed shapes are searched.
    fn search<V: PredictionVector>(
        &self,
        scene: &Scene<V>,
        member: &Member,
        (mut ball, horizon, sight): (Body<V>, f32, Sight),
        with_unfixed: bool,
        slots: &mut Vec<u32>,
    ) -> Completeness {
        if member.is_precise {
            ball.radius += f32::EPSILON * ball.position.taxicab();
        }
        if !with_unfixed {
            let theirs = if sight == Sight::Mutual {
                scene.scenery.horizon
            } else {
                0.0
            };
            let span = [0.0, horizon.max(theirs)];
            return match scene.scenery.is_far_from(&ball, span) {
                true => Completeness::Whole,
                false => scene.scenery.query(&ball, span, 8 * BREADTH, slots),
            };
        }
        let record = BodyRecord {
            ball,
            horizon,
            filter: Filter {
                craft: Filter::NO_CRAFT,
                ..member.filter
            },
            ..BodyRecord::default()
        };
        // `near` overwrites `slots`, so the candidates of an earlier search are set aside.
        let earlier = slots.to_vec();
        let completeness = scene.near(
            BodyView::new(&record, None, None, &scene.bodies),
            sight,
            0.0,
            BREADTH,
            slots,
        );
        slots.extend(earlier);
        completeness
    }

    /// Drops the bodies that steer and any duplicates, and sorts the rest into an order that is the same on every peer.
    fn put_in_order<V: PredictionVector>(&self, scene: &Scene<V>, slots: &mut Vec<u32>) {
        slots.retain(|&slot| !self.steers[slot as usize]);
        sort_by_key(slots, |&slot| scene.bodies.rank(scene.bodies.view(slot).id));
        slots.dedup();
    }
}

/// Whether a body is a sensor that stands still, such as a pickup or a zone. A craft goes through those. One that moves may be a
/// bullet, and is dodged.
pub(super) fn is_sensor<V: PredictionVector>(body: BodyView<V>) -> bool {
    body.rules().stops_nothing && body.is_still()
}
