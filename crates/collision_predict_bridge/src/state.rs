//! What an engine says of a rigid body.

use bevy::prelude::*;

use crate::stepping::Stepping;
use crate::tumbling::Inertia;

/// What an engine says of a rigid body that is not static. All is in world space and the engine's seconds.
#[derive(Clone, Copy, Debug)]
pub struct BodyState {
    /// Its entity.
    pub body: Entity,
    /// Whether it is asleep or disabled.
    pub is_still: bool,
    /// Of its centre of mass.
    pub velocity: Vec3,
    /// The axis times the radians a second.
    pub spin: Vec3,
    /// From its origin, before it is turned.
    pub centre_of_mass: Vec3,
    /// Its centre of mass in the world, if the entity's `Transform` does not tell where that is.
    pub centre_in_world: Option<Vec3>,
    /// `None` in 2D, and for a body that is kinematic or does not spin.
    pub inertia: Option<Inertia>,
    /// From gravity and steady forces.
    pub acceleration: Vec3,
    /// What turns with the body among those, before any axis is locked.
    pub thrust: Vec3,
    /// 0 for each axis that it may not thrust along, and 1 for the others.
    pub free_thrust: Vec3,
    /// It may be infinite.
    pub max_speed: f32,
    /// `None` if it is not about to.
    pub sleep: Option<Sleep>,
    /// Of its world, which tells what is ground even to a body that does not fall.
    pub gravity: Vec3,
    /// 0 for each axis that a contact may not push it along, and 1 for the others.
    pub free_axes: Vec3,
    /// Of its velocity.
    pub damping: f32,
    /// Of its spin.
    pub angular_damping: f32,
    /// Of the world that it is in.
    pub stepping: Stepping,
}

/// What is asked only of a body on the ground.
#[derive(Clone, Copy, Debug)]
pub struct Rolling {
    /// Whether the collider that it rests on the ground with is a ball.
    pub is_ball: bool,
    /// Its mass times the inverse of its inertia in world space, with nothing about axes that are locked.
    pub mobility: Mat3,
}

/// How near a slow body is to falling asleep.
#[derive(Clone, Copy, Debug)]
pub struct Sleep {
    /// It must stay slower than this.
    pub speed: f32,
    /// For this many seconds.
    pub delay: f32,
    /// It has done so for this many.
    pub seconds_slow: f32,
    /// The seconds by which that count goes up at a time.
    pub step: f32,
}
