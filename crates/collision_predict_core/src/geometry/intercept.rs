//! Where to aim so that a shot meets a moving target.

use bevy_math::Vec2;
use bevy_reflect::Reflect;

use super::body::{Body, is_length};
use super::encounter::Encounter;
use super::vector::{PredictionVector, WideVector, dot, x_axis};

/// The soonest meeting of a shot and its target.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[type_path = "collision_predict::geometry::intercept"]
pub struct Intercept<V: PredictionVector = Vec2> {
    /// Seconds from now.
    pub time: f32,
    /// The unit vector to fire along. The shot's velocity is the shooter's velocity plus `direction` × the shot's speed.
    pub direction: V,
    /// Where the target's centre is at `time`, in world space.
    pub point: V,
}

impl<V: PredictionVector> Intercept<V> {
    /// An intercept with the given values, for your own tests.
    pub const fn new(time: f32, direction: V, point: V) -> Self {
        Self {
            time,
            direction,
            point,
        }
    }
}

/// Leads a target, centre to centre, with a shot that inherits the shooter's velocity.
///
/// For a shot that does not inherit that velocity, give the shooter a velocity of zero. The result is `None` if the target
/// outruns the shot, a body is not [valid](Body::is_valid), or the speed is negative or not finite.
///
/// ```
/// # use bevy_math::Vec2;
/// # use collision_predict_core::geometry::*;
/// let turret = Body::new(Vec2::ZERO, Vec2::ZERO, 1.0);
/// let target = Body::new(Vec2::new(100.0, 0.0), Vec2::new(0.0, 30.0), 1.0);
/// let aim = intercept(turret, target, 50.0).unwrap();
/// assert_eq!((aim.time, aim.point), (2.5, Vec2::new(100.0, 75.0)));
/// ```
pub fn intercept<V: PredictionVector>(
    shooter: Body<V>,
    target: Body<V>,
    shot_speed: f32,
) -> Option<Intercept<V>> {
    if !(shooter.is_valid() && target.is_valid() && is_length(shot_speed)) {
        return None;
    }
    let encounter = Encounter::new(&shooter, &target);
    let time = encounter.time_to_reach(shot_speed.into())?;
    // If the target comes to the shooter's own position, any direction is correct.
    let direction = (encounter.offset + encounter.velocity * time)
        .unit()
        .or(encounter.offset.unit());
    let point = target.position.widen() + target.velocity.widen() * time;
    let direction = V::narrow(direction.unwrap_or_else(x_axis::<V>));
    Some(Intercept::new(time as f32, direction, V::narrow(point)))
        .filter(|aim| aim.time.is_finite())
}

impl<V: PredictionVector> Encounter<'_, V> {
    /// The least t at which |p + tv| = `speed` × t.
    fn time_to_reach(&self, speed: f64) -> Option<f64> {
        let (distance_squared, closing) = (dot::<V>(self.offset, self.offset), self.terms.closing);
        let advantage = speed * speed - self.speed_squared;
        let root = (closing * closing + advantage * distance_squared).sqrt();
        // Each branch uses the form of the quadratic formula that avoids cancellation.
        if distance_squared == 0.0 {
            Some(0.0)
        } else if closing > 0.0 {
            let discriminant = speed * speed * distance_squared - self.cross_squared();
            (discriminant >= 0.0).then(|| distance_squared / (closing + discriminant.sqrt()))
        } else {
            (advantage > 0.0).then(|| (root - closing) / advantage)
        }
    }
}
