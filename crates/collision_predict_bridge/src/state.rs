//! What an engine says of a rigid body.

use bevy::prelude::*;

use crate::stepping::Stepping;
use crate::tumbling::Inertia;

/// What an engine says of a rigid body that is not static. Times are in the engine's seconds, and vectors are in world space
/// unless a field says otherwise.
#[derive(Clone, Copy, Debug)]
pub struct BodyState {
    /// Its entity.
    pub body: Entity,
    /// Whether it is asleep or disabled.
    pub is_still: bool,
    /// The velocity of its centre of mass.
    pub velocity: Vec3,
    /// Its angular velocity: the axis times the radians per second.
    pub spin: Vec3,
    /// Its centre of mass, relative to its origin and before its rotation is applied.
    pub centre_of_mass: Vec3,
    /// Its centre of mass in the world, if the entity's `Transform` does not tell where that is.
    pub centre_in_world: Option<Vec3>,
    /// `None` in 2D, and for a body that is kinematic or does not spin.
    pub inertia: Option<Inertia>,
    /// The acceleration from gravity and constant forces.
    pub acceleration: Vec3,
    /// The part of the acceleration that turns with the body, before locked axes are applied.
    pub thrust: Vec3,
    /// 0 for each axis that it may not thrust along, and 1 for the others.
    pub free_thrust: Vec3,
    /// The engine's limit on its speed, which may be infinite.
    pub max_speed: f32,
    /// `None` if it is not about to fall asleep.
    pub sleep: Option<Sleep>,
    /// The gravity of its world. This tells which contacts are ground, even for a body that does not fall.
    pub gravity: Vec3,
    /// 0 for each axis that a contact may not push it along, and 1 for the others.
    pub free_axes: Vec3,
    /// The damping of its velocity.
    pub damping: f32,
    /// The damping of its spin.
    pub angular_damping: f32,
    /// How its world is integrated.
    pub stepping: Stepping,
}

/// The facts that decide whether a body rolls. They are read only for a body on the ground.
#[derive(Clone, Copy, Debug)]
pub struct Rolling {
    /// Whether the collider that it rests on the ground with is a ball.
    pub is_ball: bool,
    /// Its mass times its inverse inertia in world space. It is zero about locked axes.
    pub mobility: Mat3,
}

/// How near a slow body is to falling asleep.
#[derive(Clone, Copy, Debug)]
pub struct Sleep {
    /// The speed that the body must stay below.
    pub speed: f32,
    /// For how many seconds it must stay below that speed.
    pub delay: f32,
    /// For how many seconds it has done so already.
    pub seconds_slow: f32,
    /// By how much `seconds_slow` goes up on each step.
    pub step: f32,
}
