//! How one body moved relative to another between the last tick and this one. Near misses are judged by this swept test.

use super::images::{nearest_lap, placed};
use super::settings::USUAL_TICK;
use super::store::BodyView;
use crate::geometry::{PredictionVector, closest_approach, dot};
use crate::solve::ShapedStep;

/// The offset from one body to another, which is taken to have moved uniformly from its last value to its present one.
pub(crate) struct LastStep<V: PredictionVector> {
    from: V::Wide,
    to: V::Wide,
    /// The relative velocity now.
    pub velocity: V::Wide,
    old_velocity: V::Wide,
    /// The sum of the two radii.
    radii: f64,
    /// If either body has a shape, this gives the answers in place of the offsets.
    shaped: Option<ShapedStep<V>>,
}

impl<V: PredictionVector> LastStep<V> {
    /// Returns `None` if either body jumped, which is to say that it was teleported.
    pub fn new([own, other]: [BodyView<V>; 2]) -> Option<Self> {
        let bodies = own.store;
        let (ours, theirs) = (bodies.step(&own)?, bodies.step(&other)?);
        let lap = nearest_lap([own, other]);
        let to = other.centre() - own.centre() + lap;
        let [old_velocity, velocity] =
            [0, 1].map(|end| theirs.velocities[end].widen() - ours.velocities[end].widen());
        let mut step = Self {
            shaped: None,
            // Where a new body was on the last tick is only a guess, so it must not be compared with where the
            // other body really was.
            from: match (ours.from, theirs.from) {
                (Some(ours), Some(theirs)) => theirs - ours + lap,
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

    /// Whether the second body is within the margin of the first or, if both are balls, is headed there. It is `false` after a jump.
    pub fn is_near_or_headed_near(pair @ [own, _]: [BodyView<V>; 2]) -> bool {
        Self::new(pair).is_some_and(|step| match step.shaped {
            Some(shaped) => shaped.clearance <= own.margin.into(),
            None => {
                placed(pair, nearest_lap(pair), true, |[own, other], _| {
                    closest_approach(own.ball, other.ball).clearance
                }) <= own.margin
            }
        })
    }

    /// Whether the step was in the direction of the relative velocity. It may not be, because rounding shifts bodies that fly
    /// together, and because a game may wind its bodies back a little.
    pub fn is_forward(&self) -> bool {
        let is_along = |velocity| dot::<V>(self.travel(), velocity) > 0.0;
        is_along(self.velocity) || is_along(self.old_velocity)
    }

    /// Whether the two bodies are still approaching each other. The step alone cannot tell that, because a body that is moved in
    /// another schedule may not have moved on this tick.
    pub fn is_closing(&self) -> bool {
        if let Some(shaped) = &self.shaped {
            return shaped.nearest > 1.0;
        }
        dot::<V>(self.to, self.velocity) < 0.0 && dot::<V>(self.to, self.old_velocity) < 0.0
    }

    /// Whether the two bodies overlapped for the whole step, which neither begins a pass nor ends one.
    pub fn is_buried(&self) -> bool {
        let overlaps = |offset| dot::<V>(offset, offset) < self.radii * self.radii;
        (self.shaped.as_ref()).map_or_else(
            || overlaps(self.from) && overlaps(self.to),
            |shaped| shaped.is_buried,
        )
    }

    /// How far the second body moved relative to the first.
    pub fn travel(&self) -> V::Wide {
        self.shaped
            .as_ref()
            .map_or(self.to - self.from, |shaped| shaped.travel)
    }

    /// When the closest approach comes if the motion goes on, counted in steps. It is 0 at the start of this step and 1 at its end.
    pub fn nearest(&self) -> f64 {
        if let Some(shaped) = &self.shaped {
            return shaped.nearest;
        }
        -dot::<V>(self.from, self.travel()) / dot::<V>(self.travel(), self.travel())
    }

    /// The least gap during this many `steps`, starting with this one. A pair with a shape is followed only for this one step.
    pub fn clearance_within(&self, steps: f64) -> f64 {
        if let Some(shaped) = &self.shaped {
            return shaped.clearance;
        }
        let offset = self.from + self.travel() * self.nearest().max(0.0).min(steps);
        dot::<V>(offset, offset).sqrt() - self.radii
    }
}
