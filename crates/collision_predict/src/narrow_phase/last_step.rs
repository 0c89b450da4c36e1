//! How one body moved relative to another during the tick just gone: a swept test of the past.

use crate::bodies::{BodyRecord, BodyStore};
use crate::geometry::{PredictionVector, dot};

/// The offset from one body to another, as it went evenly from its last value to its present one.
pub(crate) struct LastStep<V: PredictionVector> {
    from: V::Wide,
    to: V::Wide,
    /// The relative velocity now.
    pub velocity: V::Wide,
    old_velocity: V::Wide,
    radii: f64,
}

impl<V: PredictionVector> LastStep<V> {
    /// `None` if either body jumped.
    pub fn new(bodies: &BodyStore<V>, own: &BodyRecord<V>, other: &BodyRecord<V>) -> Option<Self> {
        let (ours, theirs) = (bodies.step(own)?, bodies.step(other)?);
        let to = other.ball.position.widen() - own.ball.position.widen();
        let velocity = other.ball.velocity.widen() - own.ball.velocity.widen();
        Some(Self {
            // Where a new body was is only a guess, which must not be held against where another was.
            from: match (ours.from, theirs.from) {
                (Some(ours), Some(theirs)) => theirs - ours,
                _ => to - velocity * bodies.first_flight(),
            },
            to,
            velocity,
            old_velocity: theirs.old_velocity.widen() - ours.old_velocity.widen(),
            radii: f64::from(own.ball.radius) + f64::from(other.ball.radius),
        })
    }

    /// Whether they moved as their velocities say. Bodies that fly together still shift against each
    /// other by rounding, and a game may wind its bodies back a little.
    pub fn is_forward(&self) -> bool {
        let is_along = |velocity| dot::<V>(self.travel(), velocity) > 0.0;
        is_along(self.velocity) || is_along(self.old_velocity)
    }

    /// Whether their velocities go on drawing them together. A step alone cannot tell, since on
    /// another clock one of the two may have sat it out.
    pub fn is_closing(&self) -> bool {
        dot::<V>(self.to, self.velocity) < 0.0 && dot::<V>(self.to, self.old_velocity) < 0.0
    }

    /// Whether they overlapped throughout, which neither begins a pass nor ends one.
    pub fn is_buried(&self) -> bool {
        let overlaps = |offset| dot::<V>(offset, offset) < self.radii * self.radii;
        overlaps(self.from) && overlaps(self.to)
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
