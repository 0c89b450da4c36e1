//! The questions that can be asked about one pair of bodies.

use bevy_math::Vec2;

use crate::bodies::BodyRecord;
use crate::geometry::{
    Approach, Encounter, Impact, PredictionVector, Touching, VelocityObstacle, dot,
};

/// Chooses how a pair is solved. Every test of the future goes through here.
#[inline(always)]
pub(super) fn encounter<'a, V: PredictionVector>(
    a: &'a BodyRecord<V>,
    b: &'a BodyRecord<V>,
) -> Encounter<'a, V> {
    Encounter::new(&a.ball, &b.ball)
}

/// Their first contact within `horizon` seconds, which must be zero or more.
pub(crate) fn impact<V: PredictionVector>(
    a: &BodyRecord<V>,
    b: &BodyRecord<V>,
    horizon: f32,
    touching: Touching,
) -> Option<Impact<V>> {
    encounter(a, b).impact(horizon, touching)
}

/// When and how closely they pass, whatever their horizons.
pub(crate) fn approach<V: PredictionVector>(a: &BodyRecord<V>, b: &BodyRecord<V>) -> Approach {
    encounter(a, b).approach()
}

/// How far apart their edges are now. Its sign is not exact.
pub(crate) fn gap<V: PredictionVector>(a: &BodyRecord<V>, b: &BodyRecord<V>) -> f64 {
    let offset = b.ball.position.widen() - a.ball.position.widen();
    dot::<V>(offset, offset).sqrt() - f64::from(a.ball.radius) - f64::from(b.ball.radius)
}

/// The velocities at which `own` would hit `other` within either's horizon, or come within `margin`.
pub(crate) fn velocity_obstacle(
    own: &BodyRecord<Vec2>,
    other: &BodyRecord<Vec2>,
    margin: f32,
    touching: Touching,
) -> VelocityObstacle {
    VelocityObstacle::new(
        own.ball,
        other.ball,
        own.horizon.max(other.horizon),
        margin,
        touching,
    )
}
