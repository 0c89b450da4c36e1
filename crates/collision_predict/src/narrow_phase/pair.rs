//! The questions that can be asked about one pair of bodies.

use bevy_math::Vec2;

use crate::bodies::BodyRecord;
use crate::geometry::{
    Approach, Encounter, Impact, PredictionVector, Touching, VelocityObstacle, dot,
};

/// Their first contact within `horizon` seconds, which must be zero or more.
pub(crate) fn impact<V: PredictionVector>(
    a: &BodyRecord<V>,
    b: &BodyRecord<V>,
    horizon: f32,
    touching: Touching,
) -> Option<Impact<V>> {
    Encounter::new(&a.ball, &b.ball).impact(horizon, touching)
}

/// When and how closely they pass, whatever their horizons.
pub(crate) fn approach<V: PredictionVector>(a: &BodyRecord<V>, b: &BodyRecord<V>) -> Approach {
    Encounter::new(&a.ball, &b.ball).approach()
}

/// How far apart their edges are now. Its sign is not exact.
pub(crate) fn gap<V: PredictionVector>(a: &BodyRecord<V>, b: &BodyRecord<V>) -> f64 {
    let offset = b.ball.position.widen() - a.ball.position.widen();
    dot::<V>(offset, offset).sqrt() - f64::from(a.ball.radius) - f64::from(b.ball.radius)
}

/// The velocities at which `own` would hit `other` within either's horizon.
pub(crate) fn velocity_obstacle(
    own: &BodyRecord<Vec2>,
    other: &BodyRecord<Vec2>,
) -> VelocityObstacle {
    VelocityObstacle::new(own.ball, other.ball, own.horizon.max(other.horizon))
}
