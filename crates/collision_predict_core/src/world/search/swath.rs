//! The space that one body sweeps along its path.

use std::sync::Arc;

use crate::geometry::{PredictionVector, WideVector};
use crate::motion::{Path, Relative};
use crate::shape::{Aabb, Ray};
use crate::world::store::BodyView;

/// A path is cut into this many spans of time.
const SPANS: usize = 16;

/// A box for each of some equal spans of time. Clones share their boxes.
#[derive(Clone)]
pub(crate) struct Swath {
    /// The box around them all.
    pub whole: Aabb,
    boxes: Arc<[Aabb; SPANS]>,
    /// When the first span starts, and the length of each.
    from: f64,
    step: f64,
}

impl Swath {
    /// The swath of a `body` with its margin, from now to the time `until`.
    pub fn new<V: PredictionVector>(body: BodyView<V>, until: f64) -> Self {
        let (still, path, step) = (
            Path::straight(V::Wide::default()),
            body.first_path(),
            until / SPANS as f64,
        );
        let relative = Relative::new(&still, &path, body.ball.position.widen());
        let boxes: [Aabb; SPANS] = core::array::from_fn(|index| {
            let chord = relative.chord(step * index as f64, step * (index + 1) as f64);
            Aabb::around(
                [chord.from.to_3d(), chord.to.to_3d()],
                chord.pad + f64::from(body.proxy().ball.radius),
            )
        });
        Self {
            whole: boxes.into_iter().fold(Aabb::EMPTY, Aabb::union),
            boxes: Arc::new(boxes),
            from: 0.0,
            step,
        }
    }

    /// The same swath, as it is seen this many `seconds` later.
    pub fn after(&self, seconds: f64) -> Self {
        Self {
            from: self.from - seconds,
            ..self.clone()
        }
    }

    /// Whether a `ray` may meet the body between two times.
    pub fn meets(&self, ray: &Ray, [first, last]: [f64; 2]) -> bool {
        let index = |time: f64| (((time - self.from) / self.step) as usize).min(SPANS - 1);
        (index(first)..=index(last)).any(|index| {
            let at = |end: usize| (self.from + self.step * end as f64).max(first).min(last);
            let ends = [
                at(index),
                if index + 1 == SPANS {
                    last
                } else {
                    at(index + 1)
                },
            ];
            self.boxes[index].overlaps(Aabb::around(
                ends.map(|time| ray.origin + ray.velocity * (time - ray.span[0])),
                ray.radius,
            ))
        })
    }

    /// Whether the body may ever come into a box.
    pub fn crosses(&self, aabb: Aabb) -> bool {
        self.boxes.iter().any(|own| own.overlaps(aabb))
    }
}
