//! Holds some followed bodies with their paths, and finds those that are near a track.

use std::sync::OnceLock;

use super::track::Track;
use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{Path, Relative};
use crate::shape::{Aabb, Boxes, Ray, SweepLimits, Tree};
use crate::support::completeness::Completeness;
use crate::world::store::{BodyStore, BodyView, Extras};

/// Each path is cut into this many spans of time, each with a box in the tree.
const SPANS: u32 = 16;
/// With no more bodies than this, they are all offered to each search, and no tree is built.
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
    /// It is built by the first question that needs it.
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
            tree: OnceLock::new(),
        }
    }

    /// The body in a `slot`, if it is one of these.
    pub fn view<'a>(&'a self, bodies: &'a BodyStore<V>, slot: u32) -> Option<BodyView<'a, V>> {
        let (index, stored) = (self.slots.binary_search(&slot).ok()?, bodies.view(slot));
        Some(BodyView {
            extras: self.extras.get(index).or(stored.extras),
            ..stored
        })
    }

    fn span(&self, index: u32) -> [f64; 2] {
        [index, index + 1].map(|index| f64::from(self.until) * f64::from(index) / f64::from(SPANS))
    }

    /// Adds the slots of the bodies that a `track` may hit, if its velocity may be off by `spread`. Some are added more than once.
    pub(super) fn query(
        &self,
        bodies: &BodyStore<V>,
        track: &Track<V>,
        spread: f32,
        slots: &mut Vec<u32>,
    ) {
        if self.slots.len() <= FEW {
            return slots.extend(&self.slots);
        }
        let tree = self.tree.get_or_init(|| self.build(bodies));
        track.query(spread, |proxy, during| {
            let ([from, until], velocity) =
                (during.map(f64::from), proxy.ball.velocity.widen().to_3d());
            let ray = Ray::new(
                proxy.ball.position.widen().to_3d() + velocity * from,
                velocity,
                proxy.ball.radius.into(),
                [from, until],
            );
            let found = tree.sweep(&ray, &SweepLimits::soonest(0.0), |item, [first, last]| {
                let [start, end] = self.span(item % SPANS);
                slots.extend(
                    (first <= end && start <= last).then_some(self.slots[(item / SPANS) as usize]),
                );
                Ok::<_, Completeness>(())
            });
            found.err().unwrap_or_default()
        });
    }

    fn build(&self, bodies: &BodyStore<V>) -> Tree {
        let (still, mut boxes) = (Path::straight(V::Wide::default()), Vec::new());
        for body in self
            .slots
            .iter()
            .filter_map(|&slot| self.view(bodies, slot))
        {
            let path = body.first_path();
            let relative = Relative::new(&still, &path, body.ball.position.widen());
            for span in (0..SPANS).map(|index| self.span(index)) {
                let chord = relative.chord(span[0], span[1]);
                let radius = chord.pad + f64::from(body.proxy().ball.radius);
                boxes.push((
                    boxes.len() as u32,
                    Aabb::around([chord.from.to_3d(), chord.to.to_3d()], radius),
                ));
            }
        }
        Tree::new(boxes)
    }
}
