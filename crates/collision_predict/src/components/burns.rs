//! A list of burns that a craft will make.

use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::{prelude::*, serde::ReflectDeserializeWithRegistry};
use bevy_transform::components::Transform;
use collision_predict_core::{
    geometry::PredictionVector,
    motion::{Burn, Burnt, Course, Field, Schedule},
    support::id::Id,
};

use super::bodies::add_velocity;

/// The burns that a craft will make, one after another from now, on top of its other forces. After the last it coasts. It adds a
/// velocity if the entity has none.
///
/// [`MoveBodiesPlugin`](crate::MoveBodiesPlugin) flies the burns, and drops each when it is over. A game that moves its own crafts
/// calls [`advance`](Self::advance) on each tick.
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// let mut hop = Burns::new().coast(1.0).thrust(Vec2::X * 2.0, 5.0).brake(4.0);
/// assert_eq!(hop.advance(Vec2::ZERO, 6.0), Vec2::X * 10.0);
/// assert_eq!(hop.advance(Vec2::X * 10.0, 9.0), Vec2::ZERO);
/// assert!(hop.is_empty());
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default, DeserializeWithRegistry)]
#[component(on_add = add_velocity::<V>)]
#[require(Transform)]
#[type_path = "collision_predict::motion::burns"]
pub struct Burns<V: PredictionVector = Vec2> {
    burns: Vec<Burn<V>>,
    /// For how many seconds the first has been under way.
    elapsed: f64,
}

collision_predict_core::may_be_endless!(Burns<V: PredictionVector>);

/// [`Burns`] for circles.
pub type Burns2d = Burns<Vec2>;
/// [`Burns`] for spheres.
pub type Burns3d = Burns<Vec3>;

impl<V: PredictionVector> Burns<V> {
    /// A list with no burns.
    pub const fn new() -> Self {
        Self {
            burns: Vec::new(),
            elapsed: 0.0,
        }
    }

    /// Adds a wait of some `seconds`.
    #[must_use]
    pub fn coast(self, seconds: f32) -> Self {
        self.thrust(V::default(), seconds)
    }

    /// Adds a constant `acceleration` in world space, for some `seconds`.
    #[must_use]
    pub fn thrust(mut self, acceleration: V, seconds: f32) -> Self {
        self.burns.push(Burn::Thrust {
            acceleration,
            seconds,
        });
        self
    }

    /// Adds a constant `deceleration` against the velocity, which lasts until the craft is at rest. Under gravity the craft then
    /// starts to fall.
    #[must_use]
    pub fn brake(mut self, deceleration: f32) -> Self {
        self.burns.push(Burn::Brake {
            deceleration,
            holds: false,
        });
        self
    }

    /// Adds a [`brake`](Self::brake) that then holds the craft at rest for good, as a lander hovers. If the other forces are the
    /// stronger, the brake ends instead.
    #[must_use]
    pub fn brake_and_hold(mut self, deceleration: f32) -> Self {
        self.burns.push(Burn::Brake {
            deceleration,
            holds: true,
        });
        self
    }

    /// Whether no burn is left.
    pub fn is_empty(&self) -> bool {
        self.burns.is_empty()
    }

    /// Makes the burns of the next `seconds`, and returns what they leave of a craft's `velocity`. Add the step's other forces to that
    /// velocity first, so that a brake can hold against them. If a burn or an argument has a bad value, nothing changes.
    pub fn advance(&mut self, velocity: V, seconds: f32) -> V {
        let course = Course {
            burns: Some(self.schedule().into()),
            ..Course::straight(Id::NONE, V::default(), velocity)
        };
        if !(course.is_valid() && seconds > 0.0 && seconds.is_finite()) {
            return velocity;
        }
        let (field, seconds) = (Field::default(), f64::from(seconds));
        field
            .burnt(&course, seconds)
            .into_iter()
            .for_each(|burnt| self.spend(burnt));
        field
            .fly(&course, seconds)
            .map_or(velocity, |state| V::narrow(state.velocity))
    }

    /// Drops what has been `burnt`.
    pub(crate) fn spend(&mut self, burnt: Burnt) {
        self.burns.drain(..burnt.count.min(self.burns.len()));
        self.elapsed = if let Some(Burn::Thrust { .. }) = self.burns.first() {
            burnt.elapsed
        } else {
            0.0
        };
    }

    /// The same burns as the core takes them.
    pub(crate) fn schedule(&self) -> Schedule<V> {
        Schedule {
            burns: self.burns.clone(),
            elapsed: self.elapsed,
        }
    }
}
