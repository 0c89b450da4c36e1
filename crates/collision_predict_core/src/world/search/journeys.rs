//! Holds some followed bodies with their paths, and finds those that are near a track.

use std::sync::OnceLock;

use super::swath::Swath;
use super::track::Track;
use crate::geometry::{PredictionVector, WideVector};

use crate::shape::{Aabb, Boxes, Ray, SweepLimits, Tree};
use crate::support::completeness::Completeness;
use crate::world::store::{BodyStore, BodyView, Extras};

/// With no more bodies than this, they are all offered to each search, unless their swaths are known.
const FEW: usize = 8;

/// The outcome of following some crafts through their contacts.
#[derive(Default)]
pub(crate) struct Journeys<V: PredictionVector> {
    /// For how many seconds they were followed.
    pub until: f32,
    /// The slots of their bodies, in rising order.
    pub slots: Vec<u32>,
    /// The extras of those bodies, which hold their paths. The list is empty if the store has been given them.
    pub extras: Vec<Extras<V>>,
    /// The swath of each body, and a tree of those. Each is made by the first search that needs it.
    swaths: OnceLock<Vec<Swath>>,
    tree: OnceLock<Tree>,
}

impl<V: PredictionVector> Journeys<V> {
    pub fn new(until: f32, mut bodies: Vec<(u32, Extras<V>)>) -> Self {
        bodies.sort_unstable_by_key(|body| body.0);
        let (slots, extras) = bodies.into_iter().unzip();
        Self {
            until,
            slots,
            extras,
            ..Self::default()
        }
    }

    /// The journeys of some `bodies` that have their paths in the store, and whose swaths are known.
    pub fn in_store(until: f32, mut bodies: Vec<(u32, Swath)>) -> Self {
        // All but the last few are in order already, which a merge sort makes use of.
        bodies.sort_by_key(|body| body.0);
        let (slots, swaths): (_, Vec<_>) = bodies.into_iter().unzip();
        Self {
            until,
            slots,
            swaths: swaths.into(),
            ..Self::default()
        }
    }

    /// The body in a `slot`, if it is one of these.
    pub fn view<'a>(&'a self, bodies: &'a BodyStore<V>, slot: u32) -> Option<BodyView<'a, V>> {
        let (index, stored) = (self.slots.binary_search(&slot).ok()?, bodies.view(slot));
        Some(BodyView {
            extras: self.extras.get(index).or(stored.extras),
            kind: stored.kind.roused(),
            ..stored
        })
    }

    fn index(&self, bodies: &BodyStore<V>) -> (&[Swath], &Tree) {
        let views = self
            .slots
            .iter()
            .filter_map(|&slot| self.view(bodies, slot));
        let swaths = self.swaths.get_or_init(|| {
            views
                .map(|body| Swath::new(body, self.until.into()))
                .collect()
        });
        (
            swaths,
            self.tree
                .get_or_init(|| Tree::new((0..).zip(swaths.iter().map(|swath| swath.whole)))),
        )
    }

    /// Adds the slots of the bodies that may ever come into a box.
    pub fn crossing(&self, bodies: &BodyStore<V>, aabb: Aabb, slots: &mut Vec<u32>) {
        let (swaths, tree) = self.index(bodies);
        _ = tree.select(
            |own| own.overlaps(aabb),
            |item| {
                slots.extend(
                    swaths[item as usize]
                        .crosses(aabb)
                        .then_some(self.slots[item as usize]),
                );
                Ok::<_, ()>(())
            },
        );
    }

    /// Adds the slots of the bodies that a `track` may hit, if its velocity may be off by `spread`. Some are added more than once.
    pub(super) fn query(
        &self,
        bodies: &BodyStore<V>,
        track: &Track<V>,
        spread: f32,
        slots: &mut Vec<u32>,
    ) {
        if self.slots.len() <= FEW && self.swaths.get().is_none() || self.slots.is_empty() {
            return slots.extend(&self.slots);
        }
        let (swaths, tree) = self.index(bodies);
        track.query(spread, |proxy, during| {
            let ([from, until], velocity) =
                (during.map(f64::from), proxy.ball.velocity.widen().to_3d());
            let ray = Ray::new(
                proxy.ball.position.widen().to_3d() + velocity * from,
                velocity,
                proxy.ball.radius.into(),
                [from, until],
            );
            let found = tree.sweep(&ray, &SweepLimits::soonest(0.0), |item, span| {
                slots.extend(
                    swaths[item as usize]
                        .meets(&ray, span)
                        .then_some(self.slots[item as usize]),
                );
                Ok::<_, Completeness>(())
            });
            found.err().unwrap_or_default()
        });
    }
}
