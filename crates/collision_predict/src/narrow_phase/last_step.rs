//! How one body moved relative to another during the tick just gone: a swept test of the past.

use crate::bodies::{BodyRecord, BodyStore};
use crate::geometry::{PredictionVector, dot};

/// The offset from one body to another, as it went evenly from its last value to its present one.
pub(crate) struct LastStep<V: PredictionVector> {
    from: V::Wide,
    to: V::Wide,
    /// The relative velocity now.
    pub velocity: V::Wide,
    radii: f64,
}

impl<V: PredictionVector> LastStep<V> {
    /// A body that is new is taken to have flown for all of `tick` seconds.
    pub fn new(
        bodies: &BodyStore<V>,
        own: &BodyRecord<V>,
        other: &BodyRecord<V>,
        tick: f32,
    ) -> Self {
        let before = |body: &BodyRecord<V>| {
            let assumed =
                || body.ball.position.widen() - body.ball.velocity.widen() * f64::from(tick);
            bodies
                .previous_position(body.entity)
                .map_or_else(assumed, V::widen)
        };
        Self {
            from: before(other) - before(own),
            to: other.ball.position.widen() - own.ball.position.widen(),
            velocity: other.ball.velocity.widen() - own.ball.velocity.widen(),
            radii: f64::from(own.ball.radius) + f64::from(other.ball.radius),
        }
    }

    pub fn travel(&self) -> V::Wide {
        self.to - self.from
    }

    /// How many steps from the start the line is nearest.
    pub fn nearest(&self) -> f64 {
        -dot::<V>(self.from, self.travel()) / dot::<V>(self.travel(), self.travel())
    }

    /// The least gap from the start to at most this many steps on.
    pub fn clearance_within(&self, steps: f64) -> f64 {
        let offset = self.from + self.travel() * self.nearest().max(0.0).min(steps);
        dot::<V>(offset, offset).sqrt() - self.radii
    }
}
