//! What happens after a contact: bouncing, sliding, rolling and walking.
//!
//! A craft goes straight through whatever it hits, unless it has [`Bounces`] or [`Walks`]. With either, it is *followed*: its path
//! goes on from each contact, and its predictions, threats and questions all take that path. So does
//! [`MoveBodiesPlugin`](crate::MoveBodiesPlugin), which makes a game of Pong, pool or platforms need no physics engine.
//!
//! | The other body | At a contact |
//! |---|---|
//! | Has neither component | It is immovable, and keeps to its own path: a wall, a paddle or a platform. |
//! | Bounces too | The two share the impulse by their masses, with the means of their restitutions and of their frictions. |
//! | Has [`OneWay`] | It turns only a craft that lands on its top. |
//! | Has [`StopsNothing`](crate::StopsNothing) | Nothing is turned, but the contact is predicted. |
//!
//! A contact that holds a craft up is its *support*. Support is not a collision, and gives no prediction and no threat. Nor does a
//! seam or a shallow bend that the craft slides over, or the last tiny bounces before it settles. A landing is a collision.
//! [`Forecast::support`](crate::Forecast::support) tells what a craft stands on.
//!
//! A pair's prediction is its next impact, and
//! [`PredictedCollision::contacts_before`](crate::PredictedCollision::contacts_before) says how many others come first.
//! [`PredictedPath::contacts`](crate::PredictedPath::contacts) lists all those of one craft.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use collision_predict_core::motion::Material;

/// Makes solid bodies turn this craft. Put it on the entity that has the craft's velocity.
///
/// Under gravity the bounces die away, and the craft then slides or rests. A slide follows the surface over seams and bends,
/// leaves it at a ledge or a crest, and rides a platform that moves. The first contact takes a craft off its
/// [`PlannedPath`](crate::PlannedPath), and its velocity and forces then take over.
///
/// A circle or a sphere that has a [`Spin2d`](crate::Spin2d) or a [`Spin3d`](crate::Spin3d), even one of zero, rolls as a solid disc
/// or ball. Any other shape gains no spin, and it stops turning at a contact unless it turns only about the normal.
///
/// ```
/// # use bevy::prelude::*;
/// # use collision_predict::prelude::*;
/// fn throw_grenade(mut commands: Commands) {
///     commands.spawn((
///         BoundingCircle2d::new(4.0),
///         Velocity2d(Vec2::new(300.0, 400.0)),
///         Acceleration2d(Vec2::NEG_Y * 980.0),
///         Bounces::new(0.5).with_friction(0.4),
///     ));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default)
)]
#[reflect(Component, Default)]
#[non_exhaustive]
#[type_path = "collision_predict::contacts"]
pub struct Bounces {
    /// The speed at which it leaves a surface, as a share of the speed at which it arrived. At 0 it slides, and at 1, the default, it
    /// is elastic.
    pub restitution: f32,
    /// The Coulomb coefficient of friction: 0 by default.
    pub friction: f32,
    /// Its mass, which must be above zero: 1 by default. It matters only against another craft that bounces.
    pub mass: f32,
}

impl Bounces {
    /// Bounces with this `restitution`, no friction and a mass of 1.
    pub const fn new(restitution: f32) -> Self {
        Self {
            restitution,
            friction: 0.0,
            mass: 1.0,
        }
    }

    /// Sets [`friction`](Self::friction).
    #[must_use]
    pub const fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets [`mass`](Self::mass).
    #[must_use]
    pub const fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    pub(crate) const fn material(self) -> Material {
        Material {
            restitution: self.restitution,
            friction: self.friction,
            mass: self.mass,
        }
    }
}

impl Default for Bounces {
    fn default() -> Self {
        Self::new(1.0)
    }
}

/// Makes this craft a character. Put it on the entity that has the craft's velocity.
///
/// The craft keeps its speed along the ground, up and down slopes. It falls off a ledge under its
/// [`Acceleration2d`](crate::Acceleration2d) or its attraction, which also says which way is down. It lands with no bounce, and
/// slides along anything that is too steep to stand on. With nothing to pull it down, it only slides along walls.
///
/// To walk, set the horizontal part of the velocity. To jump, set the vertical part upward. The velocity is in world space, but a
/// craft whose horizontal velocity is exactly zero is standing still, and so rides whatever it stands on.
///
/// It pushes crafts that bounce out of its way. To let them push it too, give it [`Bounces`] as well.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default)
)]
#[reflect(Component, Default)]
#[non_exhaustive]
#[type_path = "collision_predict::contacts"]
pub struct Walks {
    /// The steepest slope that it can stand on, in radians: 45° by default.
    pub max_slope: f32,
}

impl Walks {
    /// Sets [`max_slope`](Self::max_slope).
    #[must_use]
    pub const fn with_max_slope(self, radians: f32) -> Self {
        Self { max_slope: radians }
    }
}

impl Default for Walks {
    fn default() -> Self {
        Self {
            max_slope: core::f32::consts::FRAC_PI_4,
        }
    }
}

/// Makes this body a one-way platform. A craft that bounces or walks lands on its top, and passes through it from any other side
/// with no prediction and no event. The top is whatever faces within 60° of the shape's own +y axis.
///
/// Any other craft is predicted to hit it from every side, as it would any body. The top of a circle or a sphere is toward the world's
/// +y. A mesh has no inside, so a closed one would catch crafts on its own floor: give it only its top.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "collision_predict::contacts"]
pub struct OneWay;
