//! The tree of the shapes that never move, which lasts until they change.
//!
//! What has changed lately goes into a small second tree, and only once that has grown is the first remade.

use std::collections::BTreeMap;

use bevy_math::DVec3;

use crate::geometry::{Body, PredictionVector, larger};
use crate::index::Upkeep;
use crate::shape::{Aabb, Boxes, Ray, Reach, Tree};
use crate::support::completeness::Completeness;
use crate::world::store::BodyStore;

#[derive(Default)]
pub(crate) struct Scenery {
    /// By slot: its box with its margin, and whether that is in the second tree.
    entries: Vec<Option<(Aabb, bool)>>,
    trees: [Tree; 2],
    recent: Vec<u32>,
    upkeep: Upkeep,
    /// Around them all, if there are any.
    bounds: Option<Aabb>,
    /// By slot, for the few that look ahead at all.
    horizons: BTreeMap<u32, f32>,
    /// The furthest of those.
    pub horizon: f32,
    /// How often the first tree has been built.
    pub builds: usize,
}

impl Scenery {
    pub fn new<V: PredictionVector>(bodies: &BodyStore<V>) -> Self {
        let mut scenery = Self::default();
        scenery.update(bodies, &bodies.fixed_changes);
        scenery
    }

    /// Takes in what may have changed in these `slots`.
    pub fn update<V: PredictionVector>(&mut self, bodies: &BodyStore<V>, slots: &[u32]) {
        let (mut has_new_box, mut has_new_horizon) = (false, false);
        for &slot in slots {
            let body = Some(bodies.view(slot)).filter(|_| bodies.kind(slot).is_fixed());
            let horizon = body
                .map(|body| body.horizon)
                .filter(|&horizon| horizon > 0.0);
            has_new_horizon |= horizon
                != match horizon {
                    Some(horizon) => self.horizons.insert(slot, horizon),
                    None => self.horizons.remove(&slot),
                };
            let aabb = body.and_then(|body| {
                Some(body.shape?.aabb(
                    body.ball.position.to_world().as_dvec3(),
                    body.margin.max(0.0),
                ))
            });
            self.entries
                .resize(self.entries.len().max(slot as usize + 1), None);
            let entry = &mut self.entries[slot as usize];
            if entry.map(|entry| entry.0) != aabb {
                *entry = aabb.map(|aabb| (aabb, true));
                self.recent.push(slot);
                has_new_box = true;
            }
        }
        if has_new_horizon {
            self.horizon = self.horizons.values().copied().fold(0.0, f32::max);
        }
        if !has_new_box {
            return;
        }
        self.recent.sort_unstable();
        self.recent.dedup();
        // A shape that has gone leaves a box in the first tree, which costs every search something. So it counts too.
        if self
            .upkeep
            .is_due(self.recent.len(), bodies.len() - bodies.unfixed())
        {
            self.entries
                .iter_mut()
                .flatten()
                .for_each(|(_, is_recent)| *is_recent = false);
            let boxes = (0..)
                .zip(&self.entries)
                .filter_map(|(slot, entry)| Some((slot, entry.as_ref()?.0)));
            (self.trees[0], self.recent) = (Tree::new(boxes), Vec::new());
            self.builds += 1;
        }
        self.recent
            .retain(|&slot| self.entries[slot as usize].is_some());
        self.trees[1] = Tree::new(
            self.recent
                .iter()
                .filter_map(|&slot| Some((slot, self.entries[slot as usize]?.0))),
        );
        self.bounds = Some(self.trees[0].bounds().union(self.trees[1].bounds()))
            .filter(|&bounds| bounds != Aabb::EMPTY);
    }

    pub fn is_empty(&self) -> bool {
        self.bounds.is_none()
    }

    /// A quick test of whether a `ball` stays far from all of them between two times.
    #[inline(always)]
    pub fn is_far_from<V: PredictionVector>(
        &self,
        ball: &Body<V>,
        [from, until]: [f32; 2],
    ) -> bool {
        let Some(Aabb { min, max }) = self.bounds else {
            return true;
        };
        let outside = |axis: usize| {
            larger(
                min[axis] - ball.position[axis],
                ball.position[axis] - max[axis],
            )
        };
        let reach = ball.radius + ball.velocity.taxicab() * larger(-from, until);
        (0..V::AXES).map(outside).fold(0.0, larger) > reach * (1.0 + 8.0 * f32::EPSILON)
    }

    /// Puts bodies in Morton order, so that each finds in the cache what the last one read of a large level.
    pub fn sort_by_place<V: PredictionVector>(bodies: &BodyStore<V>, slots: &mut [u32]) {
        let place = |slot: u32| bodies.records()[slot as usize].ball.position.to_world();
        let Aabb { min, max } = Aabb::of(slots.iter().map(|&slot| place(slot)));
        let scale = 255.0 / (max - min).max_element();
        // Leaves two clear bits beside each of eight.
        let spread = |cell: u8| {
            [(8, 0x00f00f), (4, 0x0c30c3), (2, 0x249249)]
                .iter()
                .fold(u32::from(cell), |bits, (shift, mask)| {
                    (bits | bits << shift) & mask
                })
        };
        radsort::sort_by_cached_key(slots, |&slot| {
            let cell = ((place(slot) - min) * scale).as_u8vec3();
            spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2
        });
    }

    /// Adds the slots of those that a `ball` may touch between two times. It is cut off past the `most`.
    pub fn query<V: PredictionVector>(
        &self,
        ball: &Body<V>,
        span: [f32; 2],
        most: usize,
        slots: &mut Vec<u32>,
    ) -> Completeness {
        let (span, velocity): (_, DVec3) =
            (span.map(f64::from), ball.velocity.to_world().as_dvec3());
        let ray = Ray::new(
            ball.position.to_world().as_dvec3() + velocity * span[0],
            velocity,
            ball.radius.into(),
            span,
        );
        let mut left = most;
        for (tree, is_recent) in self.trees.iter().zip([false, true]) {
            let found = tree.sweep(&ray, &Reach::soonest(0.0), |slot, _| {
                if self.entries[slot as usize].is_some_and(|entry| entry.1 == is_recent) {
                    left = left.checked_sub(1).ok_or(())?;
                    slots.push(slot);
                }
                Ok::<_, ()>(())
            });
            if found.is_err() {
                return Completeness::CutOff;
            }
        }
        Completeness::Whole
    }
}
