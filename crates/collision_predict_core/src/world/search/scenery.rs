//! The tree of the fixed bodies, which is kept from tick to tick until they change.
//!
//! Shapes that have changed lately go into a small second tree. The main tree is rebuilt only once the upkeep of the second tree
//! has cost as much as a rebuild.

use bevy_math::DVec3;

use crate::geometry::{Body, PredictionVector, larger};
use crate::index::Upkeep;
use crate::shape::{Aabb, Boxes, Ray, SweepLimits, Tree};
use crate::support::completeness::Completeness;
use crate::support::tally::Tally;
use crate::world::store::{BodyStore, BodyView};

/// The part of the search that holds the fixed bodies.
#[derive(Default)]
pub(crate) struct Scenery {
    /// For each slot, the bounding box of its shape with its margin, and whether that box is in the second tree.
    entries: Vec<Option<(Aabb, bool)>>,
    trees: [Tree; 2],
    /// The slots that have changed since the main tree was built.
    recent: Vec<u32>,
    upkeep: Upkeep,
    /// The box around all the shapes, if there are any.
    bounds: Option<Aabb>,
    /// The slot of the only shape, if there is just one.
    few: Option<Vec<u32>>,
    /// The horizon in each slot, and all those together.
    horizons: Vec<f32>,
    tally: Tally,
    /// The longest of those horizons.
    pub horizon: f32,
    /// How many times the main tree has been built.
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
        let mut has_new_box = false;
        for &slot in slots {
            let body = Some(bodies.view(slot)).filter(|_| bodies.kind(slot).is_fixed());
            let horizon = body.map_or(0.0, |body| body.horizon);
            self.horizons
                .resize(self.horizons.len().max(slot as usize + 1), 0.0);
            self.tally.add(horizon);
            self.tally.remove(core::mem::replace(
                &mut self.horizons[slot as usize],
                horizon,
            ));
            let aabb = body.map(BodyView::aabb);
            self.entries
                .resize(self.entries.len().max(slot as usize + 1), None);
            let entry = &mut self.entries[slot as usize];
            if entry.map(|entry| entry.0) != aabb {
                *entry = aabb.map(|aabb| (aabb, true));
                self.recent.push(slot);
                has_new_box = true;
            }
        }
        self.horizon = self.tally.iter().next().unwrap_or(0.0);
        if !has_new_box {
            return;
        }
        self.recent.sort_unstable();
        self.recent.dedup();
        // A removed shape leaves its box in the main tree, which slows every search a little. So removals count as upkeep too.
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
        let slots = (0..)
            .zip(&self.entries)
            .filter_map(|(slot, entry)| entry.and(Some(slot)));
        self.few = (bodies.len() - bodies.unfixed() <= 1).then(|| slots.collect());
    }

    /// The slots of all the shapes, if they are so few that a search would cost more than it saves.
    pub fn few(&self) -> Option<&[u32]> {
        self.few.as_deref()
    }

    /// The box around all the fixed bodies.
    pub fn bounds(&self) -> Aabb {
        self.bounds.unwrap_or(Aabb::EMPTY)
    }

    pub fn is_empty(&self) -> bool {
        self.bounds.is_none()
    }

    /// A quick, conservative test of whether a `ball` stays outside the bounds of all the shapes between two times.
    #[inline(always)]
    pub fn is_far_from<V: PredictionVector>(&self, ball: &Body<V>, span: [f32; 2]) -> bool {
        self.bounds.is_none_or(|bounds| is_far(bounds, ball, span))
    }

    /// Sorts slots into the Morton order of their bodies. Consecutive queries of a large level then share what is
    /// in the CPU's cache.
    pub fn sort_by_place<V: PredictionVector>(bodies: &BodyStore<V>, slots: &mut [u32]) {
        let place = |slot: u32| bodies.records()[slot as usize].ball.position.to_world();
        let Aabb { min, max } = Aabb::of(slots.iter().map(|&slot| place(slot)));
        let scale = 255.0 / (max - min).max_element();
        // Spreads out the eight bits of a cell's coordinate, with two zero bits after each.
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

    /// Adds the slots of the shapes whose boxes are `wanted`. That test is also put to the boxes around groups of shapes.
    #[cfg(feature = "avoidance")]
    pub fn select(&self, wanted: impl Fn(Aabb) -> bool, slots: &mut Vec<u32>) {
        for (tree, is_recent) in self.trees.iter().zip([false, true]) {
            _ = tree.select(&wanted, |slot| {
                slots.extend(
                    self.entries[slot as usize]
                        .filter(|entry| entry.1 == is_recent)
                        .and(Some(slot)),
                );
                Ok::<_, ()>(())
            });
        }
    }

    /// Adds the slots of the shapes that a `ball` may touch between two times. The search is cut off past `most` shapes.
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
            let found = tree.sweep(&ray, &SweepLimits::soonest(0.0), |slot, _| {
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

/// A quick, conservative test of whether a `ball` stays outside a box between two times.
#[inline(always)]
pub(super) fn is_far<V: PredictionVector>(
    Aabb { min, max }: Aabb,
    ball: &Body<V>,
    [from, until]: [f32; 2],
) -> bool {
    let outside = |axis: usize| {
        larger(
            min[axis] - ball.position[axis],
            ball.position[axis] - max[axis],
        )
    };
    let reach = ball.radius + ball.velocity.taxicab() * larger(-from, until);
    (0..V::AXES).map(outside).fold(0.0, larger) > reach * (1.0 + 8.0 * f32::EPSILON)
}
