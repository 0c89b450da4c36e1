//! How one body moved relative to another during the tick just gone: a swept test of the past.

use super::settings::USUAL_TICK;
use super::store::BodyView;
use crate::geometry::{PredictionVector, closest_approach, dot};
use crate::solve::ShapedStep;

/// The offset from one body to another, as it went evenly from its last value to its present one.
pub(crate) struct LastStep<V: PredictionVector> {
    from: V::Wide,
    to: V::Wide,
    /// The relative velocity now.
    pub velocity: V::Wide,
    old_velocity: V::Wide,
    radii: f64,
    /// In place of what the offsets tell, if either has a shape.
    shaped: Option<ShapedStep<V>>,
}

impl<V: PredictionVector> LastStep<V> {
    /// `None` if either body jumped.
    pub fn new([own, other]: [BodyView<V>; 2]) -> Option<Self> {
        let bodies = own.store;
        let (ours, theirs) = (bodies.step(&own)?, bodies.step(&other)?);
        let to = other.ball.position.widen() - own.ball.position.widen();
        let [old_velocity, velocity] =
            [0, 1].map(|end| theirs.velocities[end].widen() - ours.velocities[end].widen());
        let mut step = Self {
            shaped: None,
            // Where a new body was is only a guess, which must not be held against where another was.
            from: match (ours.from, theirs.from) {
                (Some(ours), Some(theirs)) => theirs - ours,
                _ => to - velocity * bodies.first_flight(),
            },
            to,
            velocity,
            old_velocity,
            radii: f64::from(own.ball.radius) + f64::from(other.ball.radius),
        };
        if own.shape.or(other.shape).is_some() {
            let seconds = Some(bodies.first_flight())
                .filter(|&seconds| seconds > 0.0)
                .unwrap_or(USUAL_TICK);
            let shaped = ShapedStep::new(
                [own.collider(None), other.collider(None)],
                [step.from, to],
                seconds,
                own.margin.max(other.margin).into(),
            );
            if own.turn().or(other.turn()).is_some() {
                (step.velocity, step.old_velocity) =
                    (shaped.travel / seconds, shaped.travel / seconds);
            }
            step.shaped = Some(shaped);
        }
        Some(step)
    }

    /// Whether `other` is within the margin of `own` or, for two balls, is headed there. Not after a jump.
    pub fn is_at_hand(pair @ [own, other]: [BodyView<V>; 2]) -> bool {
        Self::new(pair).is_some_and(|step| match step.shaped {
            Some(shaped) => shaped.clearance <= own.margin.into(),
            None => closest_approach(own.ball, other.ball).clearance <= own.margin,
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
        if let Some(shaped) = &self.shaped {
            return shaped.nearest > 1.0;
        }
        dot::<V>(self.to, self.velocity) < 0.0 && dot::<V>(self.to, self.old_velocity) < 0.0
    }

    /// Whether they overlapped throughout, which neither begins a pass nor ends one.
    pub fn is_buried(&self) -> bool {
        let overlaps = |offset| dot::<V>(offset, offset) < self.radii * self.radii;
        (self.shaped.as_ref()).map_or_else(
            || overlaps(self.from) && overlaps(self.to),
            |shaped| shaped.is_buried,
        )
    }

    pub fn travel(&self) -> V::Wide {
        self.shaped
            .as_ref()
            .map_or(self.to - self.from, |shaped| shaped.travel)
    }

    /// How many steps from the start the line is nearest.
    pub fn nearest(&self) -> f64 {
        if let Some(shaped) = &self.shaped {
            return shaped.nearest;
        }
        -dot::<V>(self.from, self.travel()) / dot::<V>(self.travel(), self.travel())
    }

    /// The least gap from the start to at most this many steps on. A shape is followed only for the one.
    pub fn clearance_within(&self, steps: f64) -> f64 {
        if let Some(shaped) = &self.shaped {
            return shaped.clearance;
        }
        let offset = self.from + self.travel() * self.nearest().max(0.0).min(steps);
        dot::<V>(offset, offset).sqrt() - self.radii
    }
}
