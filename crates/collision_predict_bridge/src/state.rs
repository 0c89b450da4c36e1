//! What an engine says of a rigid body.

use bevy::prelude::*;
use collision_predict::{Bounces, bridging::Tether};

use crate::stepping::Stepping;
use crate::tumbling::Inertia;

/// What an engine says of a rigid body that is not static. Times are in the engine's seconds, and vectors are in world space
/// unless a field says otherwise.
#[derive(Clone, Copy, Debug)]
pub struct BodyState {
    /// Its entity.
    pub body: Entity,
    /// Whether contacts and joints move it. If not, it is kinematic.
    pub is_dynamic: bool,
    /// Whether it is asleep or disabled.
    pub is_still: bool,
    /// Whether it is disabled.
    pub is_disabled: bool,
    /// Its mass, and the restitution and the friction of its main collider.
    pub material: Bounces,
    /// Its mass divided by its moment of inertia, about each axis. It is zero about a locked axis.
    pub mobility: Vec3,
    /// Its dominance, which is zero by default.
    pub dominance: i8,
    /// The engine's character controller, if one moves it.
    pub controller: Option<Controller>,
    /// The velocity of its centre of mass.
    pub velocity: Vec3,
    /// Its angular velocity: the axis times the radians per second.
    pub spin: Vec3,
    /// Its centre of mass, relative to its origin and before its rotation is applied.
    pub centre_of_mass: Vec3,
    /// Its centre of mass in the world.
    pub centre: Vec3,
    /// Whether the entity's `Transform` and `centre_of_mass` give that same point.
    pub is_placed: bool,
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
    /// The gravity of its world. A character that is kinematic is taken to fall under it.
    pub gravity: Vec3,
    /// 0 for each axis that a contact may not push it along, and 1 for the others.
    pub free_axes: Vec3,
    /// The damping of its velocity.
    pub damping: f32,
    /// The damping of its spin.
    pub angular_damping: f32,
    /// The joint that it swings from. An engine leaves this `None`, and the bridge fills it in.
    pub tether: Option<Tether>,
    /// How its world is integrated.
    pub stepping: Stepping,
}

impl BodyState {
    /// A [`material`](Self::material) that is valid whatever the engine's values are. A body that has no `inverse_mass` cannot be
    /// pushed, and so counts as very heavy.
    pub fn material(restitution: f32, friction: f32, inverse_mass: f32) -> Bounces {
        /// No value is beyond this, so that sums and products stay finite.
        const MOST: f32 = 1e15;
        let [restitution, friction, inverse_mass] = [restitution, friction, inverse_mass]
            .map(|value| if value > 0.0 { value.min(MOST) } else { 0.0 });
        Bounces::new(restitution)
            .with_friction(friction)
            .with_mass(inverse_mass.recip().min(MOST))
    }
}

/// The shape of a rigid body's solid colliders, as far as that matters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// One ball.
    Ball,
    /// One capsule.
    Capsule,
    /// Anything else.
    Other,
}

/// What a character controller says of its body.
#[derive(Clone, Copy, Debug)]
pub struct Controller {
    /// The steepest slope that it climbs, in radians.
    pub max_slope: f32,
    /// Whether it stands on the ground.
    pub is_grounded: bool,
    /// Whether it was told to move sideways on the last step, and did not.
    pub is_stalled: bool,
    /// The move that it was told to make on the last step, if any.
    pub wanted_move: Option<Vec3>,
    /// Whether that move met anything too steep to climb.
    pub is_at_wall: bool,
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
